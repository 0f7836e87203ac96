package dev.curfew.soak;

import dev.curfew.soak.Plan.Handler;
import dev.curfew.soak.Plan.Shape;
import dev.curfew.soak.Plan.Step;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends requests one after another on a connection that it keeps, so that a second answer to one
 * would be read as a wrong answer to the next. It judges each answer against its plan.
 */
final class Caller implements AutoCloseable {
  private final int port;
  private final Tally tally;
  private RawClient connection;

  Caller(int port, Tally tally) {
    this.port = port;
    this.tally = tally;
  }

  /** Returns null if what came was no proper answer. */
  Told call(Plan plan) throws Exception {
    long start = System.nanoTime();
    Told told;
    try {
      told = exchange(plan);
    } catch (IOException e) {
      tally.broken("a caller got no proper answer", plan, e);
      close();
      return null;
    }
    if (!isPossible(plan, told)) {
      tally.broken("a caller was told " + told + " for no reason", plan);
    }
    // A retry gives up at once if its pause would reach the deadline.
    boolean early = System.nanoTime() - start < plan.budget().toNanos();
    if (told.isTimeout() && early && plan.shape() != Shape.RETRY) {
      tally.broken("a deadline fired early", plan);
    }
    return told;
  }

  @Override
  public void close() throws IOException {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  private Told exchange(Plan plan) throws Exception {
    send(plan);
    if (plan.fault().disconnects()) {
      LockSupport.parkNanos(plan.pause().toNanos());
      if (plan.choice(4, 2) == 0) {
        connection.reset();
      }
      close();
      return Told.NOTHING;
    }
    boolean mayBeCut = plan.handler() == Handler.STREAM && plan.isTight();
    try {
      Response head = patiently(connection::readHead);
      Told told = parse(plan, head.status(), readBody(head));
      if ("close".equalsIgnoreCase(head.headers().get("Connection"))) {
        close();
      }
      return told;
    } catch (SocketTimeoutException | WrongAnswer e) {
      throw e;
    } catch (IOException e) {
      if (!mayBeCut) {
        throw e;
      }
      close();
      return Told.CUT_SHORT;
    }
  }

  private void send(Plan plan) throws IOException {
    if (connection == null) {
      connection = RawClient.connect(port);
    }
    List<String> headers = new ArrayList<>(List.of("Request-Id: " + plan.id()));
    if (plan.isTight() && !plan.inner()) {
      headers.add(
          "Expect-Within: " + BigDecimal.valueOf(plan.budget().toNanos(), 9).toPlainString());
    }
    String method = plan.step().writes() ? "POST" : "GET";
    connection.request(method, "/" + plan.handler(), headers.toArray(String[]::new));
  }

  private String readBody(Response head) throws Exception {
    if (!head.headers().containsKey("Transfer-Encoding")) {
      return connection.readBody(head);
    }
    StringBuilder body = new StringBuilder();
    String chunk;
    do {
      chunk = patiently(connection::readChunk);
      body.append(chunk);
    } while (!chunk.isEmpty());
    return body.toString().stripLeading();
  }

  /** A busy machine can be silent for longer than the client waits, though never in mid-line. */
  private static <T> T patiently(Callable<T> read) throws Exception {
    long start = System.nanoTime();
    while (true) {
      try {
        return read.call();
      } catch (SocketTimeoutException e) {
        if (System.nanoTime() - start > Plan.AMPLE.toNanos()) {
          throw e;
        }
      }
    }
  }

  private static Told parse(Plan plan, int status, String body) throws WrongAnswer {
    for (Told told : Told.values()) {
      if (told.status == status && told.to(plan.id()).equals(body)) {
        return told;
      }
    }
    throw new WrongAnswer(status + " " + body);
  }

  private static boolean isPossible(Plan plan, Told told) {
    return switch (told) {
      case SUCCESS -> !plan.budget().isZero();
      case FALLBACK -> plan.isTight() || plan.fault().fails();
      case FAILED -> plan.fault().fails();
      // Admission may refuse a request whose own budget is too short for its route.
      case REFUSED -> plan.usesBulkhead() || (plan.isTight() && !plan.inner());
      case TIMED_OUT_COMMITTED, TIMED_OUT_COMMIT_UNKNOWN ->
          plan.isTight() && (plan.step() == Step.WRITE || plan.step() == Step.READ); // by cursor
      case NOT_STARTED, TIMED_OUT, TIMED_OUT_ROLLED_BACK, CUT_SHORT -> plan.isTight();
      case NOTHING -> true;
    };
  }

  private static final class WrongAnswer extends IOException {
    private static final long serialVersionUID = 1;

    WrongAnswer(String answer) {
      super(answer);
    }
  }
}
