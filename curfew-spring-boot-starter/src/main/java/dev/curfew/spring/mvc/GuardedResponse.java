package dev.curfew.spring.mvc;

import dev.curfew.spring.internal.Internals;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** The response as a request's work sees it: whatever would change it goes through the gate. */
final class GuardedResponse extends HttpServletResponseWrapper {
  private final ResponseGate gate;
  private final ServletOutputStream stream = new GuardedStream();
  private @Nullable PrintWriter writer;

  GuardedResponse(HttpServletResponse response, ResponseGate gate) {
    super(response);
    this.gate = gate;
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    gate.write(0, super::getOutputStream);
    return stream;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    gate.write(0, super::getWriter);
    if (writer == null) {
      writer = new GuardedPrinter(); // it has no buffer, so a second one does no harm
    }
    return writer;
  }

  @Override
  public void flushBuffer() throws IOException {
    gate.flush(super::flushBuffer);
  }

  @Override
  public void sendError(int status) throws IOException {
    gate.end(() -> super.sendError(status));
  }

  @Override
  public void sendError(int status, String message) throws IOException {
    gate.end(() -> super.sendError(status, message));
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    gate.end(() -> super.sendRedirect(location));
  }

  // These four override methods of Servlet 6.1, which this class is not compiled against.

  public void sendRedirect(String location, int status) throws IOException {
    redirect(redirectWith(String.class, int.class), location, status);
  }

  public void sendRedirect(String location, boolean clearBuffer) throws IOException {
    redirect(redirectWith(String.class, boolean.class), location, clearBuffer);
  }

  public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
    redirect(redirectWith(String.class, int.class, boolean.class), location, status, clearBuffer);
  }

  public void setCharacterEncoding(@Nullable Charset charset) {
    gate.change(() -> super.setCharacterEncoding(charset == null ? null : charset.name()));
  }

  @Override
  public void setTrailerFields(Supplier<Map<String, String>> fields) {
    gate.change(() -> super.setTrailerFields(fields));
  }

  @Override
  public void setStatus(int status) {
    gate.change(() -> super.setStatus(status));
  }

  @Override
  public void setHeader(String name, String value) {
    gate.change(() -> super.setHeader(name, value));
  }

  @Override
  public void addHeader(String name, String value) {
    gate.change(() -> super.addHeader(name, value));
  }

  @Override
  public void setIntHeader(String name, int value) {
    gate.change(() -> super.setIntHeader(name, value));
  }

  @Override
  public void addIntHeader(String name, int value) {
    gate.change(() -> super.addIntHeader(name, value));
  }

  @Override
  public void setDateHeader(String name, long date) {
    gate.change(() -> super.setDateHeader(name, date));
  }

  @Override
  public void addDateHeader(String name, long date) {
    gate.change(() -> super.addDateHeader(name, date));
  }

  @Override
  public void addCookie(Cookie cookie) {
    gate.change(() -> super.addCookie(cookie));
  }

  @Override
  public void setContentType(String type) {
    gate.change(() -> super.setContentType(type));
  }

  @Override
  public void setCharacterEncoding(String charset) {
    gate.change(() -> super.setCharacterEncoding(charset));
  }

  @Override
  public void setContentLength(int length) {
    gate.change(() -> super.setContentLength(length));
  }

  @Override
  public void setContentLengthLong(long length) {
    gate.change(() -> super.setContentLengthLong(length));
  }

  @Override
  public void setLocale(Locale locale) {
    gate.change(() -> super.setLocale(locale));
  }

  @Override
  public void setBufferSize(int size) {
    gate.change(() -> super.setBufferSize(size));
  }

  @Override
  public void reset() {
    gate.change(super::reset);
  }

  @Override
  public void resetBuffer() {
    gate.change(super::resetBuffer);
  }

  private static Method redirectWith(Class<?>... parameters) {
    return Internals.method(HttpServletResponse.class, "sendRedirect", parameters);
  }

  private void redirect(Method overload, Object... arguments) throws IOException {
    gate.end(
        () -> {
          try {
            overload.invoke(getResponse(), arguments);
          } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof IOException failure) {
              throw failure;
            }
            ReflectionUtils.handleReflectionException(e);
          }
        });
  }

  private final class GuardedStream extends ServletOutputStream {
    @Override
    public void write(int b) throws IOException {
      gate.write(1, () -> target().write(b));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      gate.write(length, () -> target().write(bytes, offset, length));
    }

    @Override
    public void flush() throws IOException {
      gate.flush(() -> target().flush());
    }

    @Override
    public void close() throws IOException {
      gate.end(() -> target().close());
    }

    @Override
    public boolean isReady() {
      return !gate.isRefused() && uncheckedTarget().isReady();
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      gate.change(() -> uncheckedTarget().setWriteListener(listener));
    }

    private ServletOutputStream target() throws IOException {
      return getResponse().getOutputStream();
    }

    private ServletOutputStream uncheckedTarget() {
      try {
        return target();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Like any servlet's writer it throws nothing, and tells of a failure in checkError. */
  private final class GuardedPrinter extends PrintWriter {
    GuardedPrinter() {
      super(new GuardedWriter());
    }

    @Override
    public boolean checkError() {
      try {
        gate.flush(
            () -> {
              if (getResponse().getWriter().checkError()) {
                setError();
              }
            });
      } catch (IOException e) {
        setError();
      }
      return super.checkError();
    }
  }

  private final class GuardedWriter extends Writer {
    @Override
    public void write(char[] text, int offset, int length) throws IOException {
      gate.print(length, () -> getResponse().getWriter().write(text, offset, length));
    }

    @Override
    public void flush() throws IOException {
      gate.flush(() -> getResponse().getWriter().flush());
    }

    @Override
    public void close() throws IOException {
      gate.end(() -> getResponse().getWriter().close());
    }
  }
}
