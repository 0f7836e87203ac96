package dev.curfew.spring;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;

/**
 * What exception handlers get for a budgeted request that ran out of time, was refused, or was
 * cancelled while its client still waited. Its cause is the {@link DeadlineExceededException}, the
 * refusal or the {@link CancelledException}, and never what the stopped work threw. Its body says
 * whether a write committed, and nothing else of the application.
 */
public final class RequestStoppedException extends AsyncRequestTimeoutException {
  private static final long serialVersionUID = 2;

  /** What is known of the request's database writes. It is the problem's {@code write} member. */
  public enum Write {
    /** A transaction or an auto-commit statement was committed. */
    COMMITTED("committed", " A write was committed."),
    /** A commit's result was not seen, or part of the handler ran outside any curfew. */
    UNKNOWN("unknown", " A write may have been committed."),
    /** No covered data source had committed anything when the request was answered. */
    NONE_SEEN("none seen", "");

    private final String label;
    private final String sentence;

    Write(String label, String sentence) {
      this.label = label;
      this.sentence = sentence;
    }

    /** The text that the problem shows. */
    @Override
    public String toString() {
      return label;
    }
  }

  private final @Nullable HttpStatusCode status;
  private final Write write;

  /** One that is answered with this status, and has the stop as its cause. */
  public RequestStoppedException(int status, Throwable stop, Write write) {
    this.status = HttpStatusCode.valueOf(status);
    this.write = write;
    initCause(stop);
    getBody().setStatus(status);
    getBody().setDetail(getMessage());
    getBody().setProperty("write", write.toString());
  }

  /** Whether a write was committed, and so whether the request may be repeated. */
  public Write write() {
    return write;
  }

  /**
   * 503 if the handler never started, else 504, unless {@code curfew.web.timeout-status} is set.
   */
  @Override
  public HttpStatusCode getStatusCode() {
    return status != null ? status : super.getStatusCode(); // the superclass's constructor asks too
  }

  @Override
  public String getMessage() {
    return "The request could not be completed in time." + write.sentence;
  }

  /** Takes no stack trace: the cause says where, and a refusal under overload must be cheap. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public Throwable fillInStackTrace() {
    return this;
  }
}
