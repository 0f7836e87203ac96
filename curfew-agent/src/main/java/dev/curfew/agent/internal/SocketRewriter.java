package dev.curfew.agent.internal;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.IF_ICMPEQ;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INTEGER;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.V17;

import dev.curfew.agent.internal.SocketHooks.Hook;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Begins each hooked method of the JDK's socket with a call to its hook:
 *
 * <pre>{@code
 * int result = (int) CurfewHooks.read.invokeExact(this, into, offset, length);
 * if (result != NOT_GUARDED) return result;
 * }</pre>
 *
 * The JDK cannot see the agent's classes, so {@code CurfewHooks} is a class in the socket's own
 * package, with a field for each hook and no code.
 */
final class SocketRewriter implements ClassFileTransformer {
  private static final String SOCKET = "sun/nio/ch/NioSocketImpl";
  private static final String HOLDER = "sun/nio/ch/CurfewHooks";
  private static final String HANDLE = "java/lang/invoke/MethodHandle";
  private static final String HANDLE_TYPE = "L" + HANDLE + ";";

  private volatile boolean rewritten;

  /** The JVM drops what a transformer throws. */
  private volatile @Nullable RuntimeException failure;

  static byte[] holderClass() {
    ClassWriter holder = new ClassWriter(0);
    holder.visit(V17, ACC_FINAL, HOLDER, null, "java/lang/Object", null);
    for (Hook hook : Hook.values()) {
      holder.visitField(ACC_STATIC | ACC_VOLATILE, hook.method(), HANDLE_TYPE, null, null);
    }
    return holder.toByteArray();
  }

  void checkRewritten() {
    if (!rewritten) {
      throw new IllegalStateException("cannot rewrite " + SOCKET + ": " + failure, failure);
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (loader != null || !SOCKET.equals(name)) {
      return null;
    }
    try {
      ClassReader reader = new ClassReader(bytes);
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      reader.accept(new Methods(writer), 0);
      byte[] result = writer.toByteArray();
      rewritten = true;
      return result;
    } catch (RuntimeException e) {
      failure = e;
      return null;
    }
  }

  private static final class Methods extends ClassVisitor {
    Methods(ClassVisitor next) {
      super(ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
      for (Hook hook : Hook.values()) {
        if (name.equals(hook.method())
            && descriptor.equals(hook.typeInSocket().toMethodDescriptorString())) {
          return new Prologue(next, hook, descriptor);
        }
      }
      return next;
    }
  }

  private static final class Prologue extends MethodVisitor {
    private final Hook hook;
    private final String descriptor;

    Prologue(MethodVisitor next, Hook hook, String descriptor) {
      super(ASM9, next);
      this.hook = hook;
      this.descriptor = descriptor;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      visitFieldInsn(GETSTATIC, HOLDER, hook.method(), HANDLE_TYPE);
      visitVarInsn(ALOAD, 0);
      int slot = 1;
      for (Type argument : Type.getArgumentTypes(descriptor)) {
        visitVarInsn(argument.getOpcode(ILOAD), slot);
        slot += argument.getSize();
      }
      String hookDescriptor = hook.typeOfHook().toMethodDescriptorString();
      visitMethodInsn(INVOKEVIRTUAL, HANDLE, "invokeExact", hookDescriptor, false);
      Label notGuarded = new Label();
      visitInsn(DUP);
      visitLdcInsn(SocketHooks.NOT_GUARDED);
      visitJumpInsn(IF_ICMPEQ, notGuarded);
      visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
      visitLabel(notGuarded);
      visitFrame(F_SAME1, 0, null, 1, new Object[] {INTEGER});
      visitInsn(POP);
    }
  }
}
