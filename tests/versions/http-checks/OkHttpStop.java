import dev.curfew.http.Propagation;
import dev.curfew.okhttp.CurfewOkHttp;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

public final class OkHttpStop {
  public static void main(String[] args) {
    Checks.run(
        () -> {
          OkHttpClient client =
              CurfewOkHttp.wrap(
                  new OkHttpClient.Builder().readTimeout(Duration.ZERO).build(),
                  Propagation.standard().onlyTo("127.0.0.1"::equals));
          OkHttpClient derived = client.newBuilder().build();
          Checks.all("execute", uri -> call(client, uri).execute().body().string());
          Checks.all("enqueue", uri -> enqueue(call(client, uri)).body().string());
          Checks.all("derived", uri -> enqueue(call(derived, uri)).body().string());
        });
  }

  private static Call call(OkHttpClient client, URI uri) {
    return client.newCall(new Request.Builder().url(uri.toString()).build());
  }

  private static Response enqueue(Call call) {
    CompletableFuture<Response> answer = new CompletableFuture<>();
    call.enqueue(
        new Callback() {
          @Override
          public void onResponse(Call ignored, Response response) {
            answer.complete(response);
          }

          @Override
          public void onFailure(Call ignored, IOException error) {
            answer.completeExceptionally(error);
          }
        });
    return answer.join();
  }
}
