package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What an adapter and its curfew add to a request. {@link Costs#run} has the arguments. */
public final class HttpCost {
  private static final Curfew CALL = Curfew.of("call", Duration.ofSeconds(30));

  private record Size(String name, int reply, int upload, int perTurn) {}

  private static final List<Size> SIZES =
      List.of(
          new Size("GET 2 kB", 2_000, 0, 10),
          new Size("GET 20 kB", 20_000, 0, 10),
          new Size("POST 2 kB", 2, 2_000, 10),
          new Size("POST 20 kB", 2, 20_000, 10),
          new Size("GET 10 MB", 10_000_000, 0, 1),
          new Size("GET 100 MB", 100_000_000, 0, 1));

  private final BareServer server = new BareServer();
  private final Costs costs = new Costs("Under a curfew");

  private HttpCost() throws Exception {}

  public static void main(String[] args) throws Exception {
    Path file = Files.createTempFile("curfew", ".body");
    file.toFile().deleteOnExit();
    HttpCost benchmark = new HttpCost();
    benchmark.add(Fetcher.calls(false), Fetcher.calls(true), SIZES);
    benchmark.add(Fetcher.handlers(false, file), Fetcher.handlers(true, file), SIZES.subList(0, 2));
    benchmark.costs.run(args);
    System.exit(0);
  }

  private void add(Map<String, Fetcher> bare, Map<String, Fetcher> adapted, List<Size> sizes) {
    adapted.forEach(
        (name, fetcher) -> {
          for (Size size : sizes) {
            URI uri = server.reply(size.reply, size.upload);
            byte[] upload = new byte[size.upload];
            Fetcher plain = Objects.requireNonNull(bare.get(name));
            costs.add(
                name + ", " + size.name,
                List.of(
                    Costs.repeat(size.perTurn, () -> plain.fetch(uri, upload, cancel -> {})),
                    Costs.repeat(
                        size.perTurn,
                        () -> CALL.run(() -> fetcher.fetch(uri, upload, cancel -> {})))));
          }
        });
  }
}
