package dev.curfew.internal.stack;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Which instructions of one method can follow which, when nothing is thrown. Instructions are named
 * by their index.
 */
final class ControlFlow {
  private final MethodNode method;
  private final AbstractInsnNode[] code;
  private final int[] lines;
  private final BitSet ordinary;

  ControlFlow(MethodNode method) {
    this.method = method;
    code = method.instructions.toArray();
    lines = new int[code.length];
    int line = -1;
    for (int i = 0; i < code.length; i++) {
      line = code[i] instanceof LineNumberNode number ? number.line : line;
      lines[i] = line;
    }
    ordinary = reachableFrom(0, never -> false);
  }

  AbstractInsnNode at(int index) {
    return code[index];
  }

  IntStream all() {
    return IntStream.range(0, code.length);
  }

  /** The real instructions of a source line. A {@code finally} has several copies of each. */
  IntStream onLine(int line) {
    return all().filter(i -> lines[i] == line && code[i].getOpcode() >= 0);
  }

  /** Whether only an exception leads to this instruction. */
  boolean isInHandler(int index) {
    return !ordinary.get(index);
  }

  /** The first instructions of the handlers around this one that catch one of these types. */
  IntStream handlersOf(int index, Predicate<@Nullable String> type) {
    return method.tryCatchBlocks.stream()
        .filter(block -> indexOf(block.start) <= index && index < indexOf(block.end))
        .filter(block -> type.test(block.type))
        .mapToInt(block -> indexOf(block.handler));
  }

  /** Whether this instruction is in a handler that goes round again to the code that it guards. */
  boolean leadsBackIntoItsTry(int index) {
    BitSet ahead = reachableFrom(index, never -> false);
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      int start = indexOf(block.start);
      if (ordinary.get(start)
          && ahead.get(start)
          && reachableFrom(indexOf(block.handler), ordinary::get).get(index)) {
        return true;
      }
    }
    return false;
  }

  /** What can run from an instruction on. A path ends at, and includes, one that {@code stops}. */
  BitSet reachableFrom(int start, IntPredicate stops) {
    BitSet reached = new BitSet(code.length);
    ArrayDeque<Integer> next = new ArrayDeque<>(List.of(start));
    for (Integer index = next.poll(); index != null; index = next.poll()) {
      if (index < code.length && !reached.get(index)) {
        reached.set(index);
        if (!stops.test(index)) {
          addSuccessors(index, next);
        }
      }
    }
    return reached;
  }

  boolean isReturn(int index) {
    int opcode = code[index].getOpcode();
    return opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
  }

  private void addSuccessors(int index, ArrayDeque<Integer> next) {
    AbstractInsnNode instruction = code[index];
    if (instruction instanceof JumpInsnNode jump) {
      next.add(indexOf(jump.label));
    } else if (instruction instanceof TableSwitchInsnNode table) {
      addCases(table.dflt, table.labels, next);
      return;
    } else if (instruction instanceof LookupSwitchInsnNode lookup) {
      addCases(lookup.dflt, lookup.labels, next);
      return;
    }
    int opcode = instruction.getOpcode();
    if (opcode != Opcodes.GOTO && opcode != Opcodes.ATHROW && !isReturn(index)) {
      next.add(index + 1);
    }
  }

  private void addCases(LabelNode otherwise, List<LabelNode> cases, ArrayDeque<Integer> next) {
    next.add(indexOf(otherwise));
    cases.forEach(label -> next.add(indexOf(label)));
  }

  private int indexOf(LabelNode label) {
    return method.instructions.indexOf(label);
  }
}
