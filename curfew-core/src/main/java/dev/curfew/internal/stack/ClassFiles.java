package dev.curfew.internal.stack;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/**
 * Finds the bytecode of a stack's classes. Another thread's stack has only their names, so they are
 * looked for in the loaders that the thread is likely to be using.
 */
public final class ClassFiles {
  private static final int MAGIC = 0xCAFEBABE;
  private static final int VERSION_OFFSET = 6;

  private final List<ClassLoader> loaders;
  private boolean readFailed;

  /** {@code work} is any object of the code that the thread was given to run. */
  public ClassFiles(Thread thread, @Nullable Object work) {
    Set<ClassLoader> likely = new LinkedHashSet<>();
    likely.add(work == null ? null : work.getClass().getClassLoader());
    likely.add(thread.getContextClassLoader());
    likely.add(ClassFiles.class.getClassLoader());
    likely.remove(null);
    loaders = List.copyOf(likely);
  }

  /** Tells one set of loaders from another, without keeping them. */
  int identity() {
    int hash = 0;
    for (ClassLoader loader : loaders) {
      hash = 31 * hash + System.identityHashCode(loader);
    }
    return hash;
  }

  /** For a failure that may pass, such as running out of file handles or of stack. */
  void onFailedRead() {
    readFailed = true;
  }

  /** If so, nothing is remembered, or one bad moment would cut a clean-up for good. */
  boolean readFailed() {
    return readFailed;
  }

  /** A class with the methods of this name, and any that may test the interrupt flag. */
  @Nullable ClassNode read(String className, String methodName) {
    byte[] bytes = bytesOf(className);
    if (bytes == null) {
      return null;
    }
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    boolean mayPoll = text.contains("isInterrupted") || text.contains("interrupted");
    return parse(bytes, name -> mayPoll || name.equals(methodName));
  }

  /** Those of the classes that can be found. */
  List<ClassNode> readWhole(String... classNames) {
    List<ClassNode> found = new ArrayList<>();
    for (String className : classNames) {
      byte[] bytes = bytesOf(className);
      if (bytes != null) {
        found.add(parse(bytes, name -> true));
      }
    }
    return found;
  }

  private byte @Nullable [] bytesOf(String className) {
    String resource = className.replace('.', '/') + ".class";
    for (ClassLoader loader : loaders) {
      try (InputStream in = loader.getResourceAsStream(resource)) {
        if (in != null) {
          byte[] bytes = in.readAllBytes();
          // A loader may keep its classes encrypted, and ASM would allocate by any size it read.
          return ByteBuffer.wrap(bytes).getInt() == MAGIC ? bytes : null;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return null;
  }

  private static ClassNode parse(byte[] bytes, Predicate<String> wanted) {
    // ASM refuses a version newer than itself, though the code and its lines seldom change form.
    ByteBuffer.wrap(bytes).putShort(VERSION_OFFSET, (short) Opcodes.V17);
    ClassNode type =
        new ClassNode(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return wanted.test(name)
                ? super.visitMethod(access, name, descriptor, signature, exceptions)
                : null;
          }
        };
    new ClassReader(bytes).accept(type, ClassReader.SKIP_FRAMES);
    return type;
  }
}
