package dev.curfew.internal.stack;

import java.util.Arrays;
import java.util.BitSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Finds the calls that a line of a stack trace can stand for, and reads what surrounds them.
 *
 * <p>A trace has lines, not instructions. That is enough: javac, kotlinc and scalac give the copy
 * of a {@code finally} that runs after success the same lines as the copy in the handler, so one
 * test covers both. The line alone is not enough, since the query in the header of a
 * try-with-resources shares it with the handler's {@code close}. So the callee's name must match.
 */
final class CallSiteReader {
  private static final Set<String> CATCHES_INTERRUPT =
      Set.of("java/lang/InterruptedException", "java/lang/Exception", "java/lang/Throwable");

  private final ClassNode type;
  private final MethodNode method;
  private final ControlFlow flow;

  /** The methods of the class that test the flag themselves, such as a private {@code check()}. */
  private final Set<String> pollingHelpers;

  private CallSiteReader(ClassNode type, MethodNode method) {
    this.type = type;
    this.method = method;
    this.flow = new ControlFlow(method);
    this.pollingHelpers =
        type.methods.stream()
            .filter(other -> calls(other).anyMatch(CallSiteReader::testsFlag))
            .map(other -> other.name + other.desc)
            .collect(Collectors.toSet());
  }

  /** {@code callee} is the frame above, or null for the top of the stack. */
  static CallSite read(
      StackTraceElement frame, @Nullable StackTraceElement callee, ClassFiles classes) {
    ClassNode type = classes.read(frame.getClassName(), frame.getMethodName());
    if (type == null) {
      return CallSite.ORDINARY;
    }
    for (MethodNode method : type.methods) {
      if (method.name.equals(frame.getMethodName())) {
        CallSiteReader reader = new CallSiteReader(type, method);
        int[] sites = reader.find(frame.getLineNumber(), callee, classes);
        if (sites.length > 0) {
          return reader.describe(sites);
        }
      }
    }
    return CallSite.ORDINARY;
  }

  private int[] find(int line, @Nullable StackTraceElement callee, ClassFiles classes) {
    if (callee == null) {
      return flow.onLine(line).toArray();
    }
    int[] named = callsOf(line, callee.getMethodName());
    if (named.length > 0) {
      return named;
    }
    // A lambda's own frame is hidden, so the trace shows its body in place of the method called.
    int[] viaInterface =
        flow.onLine(line).filter(i -> flow.at(i).getOpcode() == Opcodes.INVOKEINTERFACE).toArray();
    if (viaInterface.length > 1) {
      for (ClassNode maker : classes.readWhole(callee.getClassName(), type.name)) {
        int[] implemented = callsOf(line, methodImplementedBy(callee.getMethodName(), maker));
        if (implemented.length > 0) {
          return implemented;
        }
      }
    }
    return viaInterface.length > 0 ? viaInterface : flow.onLine(line).limit(1).toArray();
  }

  private int[] callsOf(int line, @Nullable String name) {
    return flow.onLine(line).filter(i -> isCallOf(i, name)).toArray();
  }

  /** The interface method for which a class uses this lambda body or method reference. */
  private static @Nullable String methodImplementedBy(String body, ClassNode maker) {
    for (MethodNode any : maker.methods) {
      for (AbstractInsnNode instruction : any.instructions) {
        if (instruction instanceof InvokeDynamicInsnNode lambda
            && Arrays.stream(lambda.bsmArgs)
                .anyMatch(arg -> arg instanceof Handle target && target.getName().equals(body))) {
          return lambda.name;
        }
      }
    }
    return null;
  }

  private CallSite describe(int[] sites) {
    int[] inHandler = Arrays.stream(sites).filter(flow::isInHandler).toArray();
    int site = sites[0];
    BitSet untilPoll = flow.reachableFrom(site + 1, this::polls);
    // A finally has a copy outside the handler. A catch that calls its own method is a retry.
    boolean inCatch = inHandler.length == sites.length;
    boolean nextAttempt = inCatch && Arrays.stream(sites).allMatch(this::callsItself);
    IntPredicate retries = i -> flow.leadsBackIntoItsTry(i) || (inCatch && goesOnToCallItself(i));
    return new CallSite(
        (inHandler.length > 0 && !nextAttempt)
            || Arrays.stream(sites).anyMatch(i -> isCallOf(i, "close")),
        inHandler.length > 0 && Arrays.stream(inHandler).allMatch(retries),
        untilPoll.stream().anyMatch(this::polls),
        untilPoll.get(site),
        onInterrupt(site),
        method.desc.endsWith(")V"),
        calls(method)
            .anyMatch(call -> call.name.equals("enter") && call.owner.endsWith("/CurfewScope")));
  }

  private CallSite.OnInterrupt onInterrupt(int site) {
    OptionalInt handler =
        flow.handlersOf(site, caught -> caught != null && CATCHES_INTERRUPT.contains(caught))
            .findFirst();
    if (handler.isEmpty()) {
      return CallSite.OnInterrupt.THROWS;
    }
    BitSet ahead = flow.reachableFrom(handler.getAsInt(), this::polls);
    int[] inCatch = ahead.stream().filter(flow::isInHandler).toArray();
    BitSet flagged = new BitSet();
    Arrays.stream(inCatch)
        .filter(this::setsFlag)
        .forEach(restore -> flagged.or(flow.reachableFrom(restore, this::polls)));
    if (ahead.get(site)) {
      // Beside a restore, "running = false" is how a loop usually ends itself. Without one,
      // "interrupted = true" is how it remembers to restore the flag when its wait is over.
      boolean takesNote = Arrays.stream(inCatch).anyMatch(this::storesBoolean);
      boolean restoresNow = flagged.get(site) && !takesNote;
      boolean restoresLater =
          flagged.isEmpty()
              && takesNote
              && flow.all().anyMatch(this::setsFlag)
              && ahead.stream().noneMatch(this::isOtherExit);
      return restoresNow || restoresLater
          ? CallSite.OnInterrupt.WAITS_AGAIN_FLAGGED
          : CallSite.OnInterrupt.CARRIES_ON;
    } else if (ahead.stream().anyMatch(flow::isReturn)) {
      return flagged.stream().anyMatch(flow::isReturn)
          ? CallSite.OnInterrupt.RETURNS_FLAGGED
          : CallSite.OnInterrupt.CARRIES_ON;
    }
    return ahead.stream().anyMatch(this::polls)
        ? CallSite.OnInterrupt.CARRIES_ON
        : CallSite.OnInterrupt.THROWS;
  }

  /** A handler that can throw, as when it looks at the type that it caught, may end the wait. */
  private boolean isOtherExit(int index) {
    return flow.isInHandler(index) && flow.at(index).getOpcode() == Opcodes.ATHROW;
  }

  private boolean storesBoolean(int index) {
    int opcode = flow.at(index).getOpcode();
    if (opcode != Opcodes.ICONST_0 && opcode != Opcodes.ICONST_1) {
      return false;
    }
    int next = flow.at(index + 1).getOpcode();
    return (next == Opcodes.ISTORE && isRead((VarInsnNode) flow.at(index + 1)))
        || next == Opcodes.PUTFIELD
        || next == Opcodes.PUTSTATIC
        || (flow.at(index + 1) instanceof MethodInsnNode setter && setter.desc.equals("(Z)V"));
  }

  /** kotlinc marks each inlined call with a variable that it never reads. */
  private boolean isRead(VarInsnNode store) {
    return flow.all()
        .anyMatch(
            i ->
                flow.at(i) instanceof VarInsnNode load
                    && load.getOpcode() == Opcodes.ILOAD
                    && load.var == store.var);
  }

  private boolean goesOnToCallItself(int index) {
    return flow.reachableFrom(index, never -> false).stream().anyMatch(this::callsItself);
  }

  private boolean callsItself(int index) {
    return flow.at(index) instanceof MethodInsnNode call
        && call.owner.equals(type.name)
        && call.name.equals(method.name)
        && call.desc.equals(method.desc);
  }

  private boolean polls(int index) {
    return flow.at(index) instanceof MethodInsnNode call
        && (testsFlag(call)
            || (call.owner.equals(type.name) && pollingHelpers.contains(call.name + call.desc)));
  }

  private boolean setsFlag(int index) {
    return isCallOf(index, "interrupt");
  }

  private boolean isCallOf(int index, @Nullable String name) {
    return flow.at(index) instanceof MethodInsnNode call && call.name.equals(name);
  }

  /** A call whose result is dropped only clears the flag. */
  private static boolean testsFlag(MethodInsnNode call) {
    return call.desc.equals("()Z")
        && call.getNext().getOpcode() != Opcodes.POP
        && (call.name.equals("isInterrupted") || call.name.equals("interrupted"));
  }

  private static Stream<MethodInsnNode> calls(MethodNode method) {
    return Arrays.stream(method.instructions.toArray())
        .filter(MethodInsnNode.class::isInstance)
        .map(MethodInsnNode.class::cast);
  }
}
