package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Action;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A {@code finally} in a class that cannot be read is ordinary work, and never an error. */
class UnreadableClassTest extends LibraryFixture {
  private static final String SOURCE =
      """
      public class Plugin implements java.util.function.Consumer<Runnable> {
        public void accept(Runnable cleanUp) {
          try {
            Thread.onSpinWait();
          } finally {
            cleanUp.run();
          }
        }
      }
      """;

  @TempDir Path dir;

  enum Damage {
    NO_BYTES,
    EMPTY,
    CUT_SHORT,
    ENCRYPTED,
    GARBLED_AFTER_THE_HEADER;

    byte[] of(byte[] bytes) {
      return switch (this) {
        case NO_BYTES -> null;
        case EMPTY -> new byte[0];
        case CUT_SHORT -> Arrays.copyOf(bytes, bytes.length / 2);
        case ENCRYPTED -> garble(bytes, 0);
        case GARBLED_AFTER_THE_HEADER -> garble(bytes, 10);
      };
    }

    private static byte[] garble(byte[] bytes, int from) {
      for (int i = from; i < bytes.length; i++) {
        bytes[i] ^= 0x5a;
      }
      return bytes;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aClassWithoutItsBytesIsOrdinaryWork(Damage damage) throws Exception {
    assertEndsWhenStoppedIn("Gate.pass", plugin("-g", damage::of));
  }

  @Test
  void aClassWithoutLineNumbersIsOrdinaryWork() throws Exception {
    assertEndsWhenStoppedIn("Gate.pass", plugin("-g:none", bytes -> bytes));
  }

  @Test
  void aClassOfAFutureVersionIsStillRead() throws Exception {
    UnaryOperator<byte[]> fromTheFuture =
        bytes -> ByteBuffer.wrap(bytes).putShort(6, (short) 120).array();

    assertThat(interruptsAtTheGate(plugin("-g", fromTheFuture))).isFalse();
  }

  @Test
  void aReadThatFailedIsTriedAgainAtTheNextStop() throws Exception {
    AtomicBoolean failing = new AtomicBoolean(true);
    Action<?> work =
        plugin(
            "-g",
            bytes -> {
              if (failing.get()) {
                throw new UncheckedIOException(new IOException("too many open files"));
              }
              return bytes;
            });
    assertEndsWhenStoppedIn("Gate.pass", work);
    failing.set(false);

    interruptsAtTheGate(work);

    assertThat(slow.interrupts()).isOne();
  }

  /** Work that waits in the plug-in's {@code finally}. Its loader shows Curfew other bytes. */
  @SuppressWarnings("unchecked")
  private Action<?> plugin(String debugOption, UnaryOperator<byte[]> shown) throws Exception {
    Path source = Files.writeString(dir.resolve("Plugin.java"), SOURCE);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    debugOption,
                    "-proc:none",
                    "-cp",
                    dir.toString(),
                    source.toString()))
        .isZero();
    byte[] bytes = Files.readAllBytes(dir.resolve("Plugin.class"));
    ClassLoader loader =
        new ClassLoader(null) {
          @Override
          protected Class<?> findClass(String name) {
            return defineClass(name, bytes, 0, bytes.length);
          }

          @Override
          public InputStream getResourceAsStream(String name) {
            byte[] served = name.equals("Plugin.class") ? shown.apply(bytes.clone()) : null;
            return served == null ? null : new ByteArrayInputStream(served);
          }
        };
    var plugin = (Consumer<Runnable>) loader.loadClass("Plugin").getConstructor().newInstance();
    return () -> {
      Thread.currentThread().setContextClassLoader(loader);
      plugin.accept(slow::block);
    };
  }
}
