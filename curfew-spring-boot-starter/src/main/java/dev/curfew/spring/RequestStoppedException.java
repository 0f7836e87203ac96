package dev.curfew.spring;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;

/**
 * What exception handlers get for a request that ran out of time, or was cancelled while its client
 * still waited. Its cause is the {@link DeadlineExceededException} or {@link CancelledException},
 * and never what the stopped work threw. Its body says nothing of the application.
 */
public final class RequestStoppedException extends AsyncRequestTimeoutException {
  private static final long serialVersionUID = 1;

  /** The detail of its problem. */
  public static final String DETAIL = "The request could not be completed in time.";

  private final @Nullable HttpStatusCode status;

  /** One that is answered with this status, and has the stop as its cause. */
  public RequestStoppedException(int status, Throwable stop) {
    this.status = HttpStatusCode.valueOf(status);
    initCause(stop);
    getBody().setStatus(status);
    getBody().setDetail(DETAIL);
  }

  /** The status of {@code curfew.web.timeout-status}. */
  @Override
  public HttpStatusCode getStatusCode() {
    return status != null ? status : super.getStatusCode(); // the superclass's constructor asks too
  }

  @Override
  public String getMessage() {
    return DETAIL;
  }
}
