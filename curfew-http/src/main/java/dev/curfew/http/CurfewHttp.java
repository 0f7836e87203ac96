package dev.curfew.http;

import dev.curfew.http.internal.Support;
import java.net.http.HttpClient;
import java.util.Objects;

/** Puts the JDK's {@link HttpClient} under the deadline of whichever curfew is current. */
public final class CurfewHttp {
  private CurfewHttp() {}

  /** Like {@link #wrap(HttpClient, Propagation)}, writing {@code Expect-Within} to every host. */
  public static HttpClient wrap(HttpClient client) {
    return wrap(client, Propagation.standard());
  }

  /**
   * A view of the client whose calls are closed when the scope that made them stops. Outside a
   * curfew it is the client as it was. WebSockets are left alone.
   *
   * <p>After a stop, {@code send} throws that stop. {@code sendAsync} returns a {@link
   * dev.curfew.Task}. A streamed body keeps the scope from ending until all of it has arrived or it
   * is closed; cut short, it fails with an {@code IOException} that has the stop among its causes.
   *
   * <p>If the client follows redirects and the propagation excludes some hosts, requests that get a
   * header go through a second client with the same settings, so that each redirect can be checked.
   *
   * <p>Wrapping a wrapped client replaces its propagation.
   */
  public static HttpClient wrap(HttpClient client, Propagation propagation) {
    Objects.requireNonNull(client, "client");
    Objects.requireNonNull(propagation, "propagation");
    HttpClient bare = client instanceof ForwardingClient wrapped ? wrapped.delegate : client;
    if (!propagation.excludesHosts() || bare.followRedirects() == HttpClient.Redirect.NEVER) {
      return new CurfewClient(bare, propagation);
    }
    if (bare.getClass().getModule() == HttpClient.class.getModule()) {
      return new RedirectingClient(bare, propagation);
    }
    // A copy made from its settings would bypass whatever this class adds.
    Support.warn(
        bare.getClass().getName()
            + " sends no deadline header, since it would repeat it after a redirect to any host."
            + " Wrap the JDK's own client first, or build it with Redirect.NEVER.");
    return new CurfewClient(bare, Propagation.off());
  }
}
