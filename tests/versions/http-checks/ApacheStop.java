import dev.curfew.apache.CurfewApache;
import dev.curfew.apache.internal.ConnectionCancel;
import dev.curfew.http.Propagation;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;

public final class ApacheStop {
  public static void main(String[] args) {
    Checks.run(
        () -> {
          Checks.expect("not covered", "null", String.valueOf(ConnectionCancel.checkApache()));
          Propagation inside = Propagation.standard().onlyTo("127.0.0.1"::equals);

          var pool = new PoolingHttpClientConnectionManager();
          var blocking =
              CurfewApache.install(HttpClients.custom().setConnectionManager(pool), inside).build();
          var text = new BasicHttpClientResponseHandler();
          Checks.all("blocking", uri -> blocking.execute(new HttpGet(uri), text));
          Checks.expect("leases", 0, pool.getTotalStats().getLeased());

          var asyncPool = new PoolingAsyncClientConnectionManager();
          var builder = HttpAsyncClients.custom().setConnectionManager(asyncPool);
          var async = CurfewApache.install(builder, inside).build();
          async.start();
          Checks.all(
              "asynchronous",
              uri -> async.execute(SimpleRequestBuilder.get(uri).build(), null).get().getBodyText());
          Checks.expect("leases", 0, asyncPool.getTotalStats().getLeased());
        });
  }
}
