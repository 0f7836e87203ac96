package dev.curfew.tests.agent;

import static dev.curfew.tests.agent.Stops.CALL;
import static dev.curfew.tests.agent.Stops.ON_PLATFORM_THREAD;
import static dev.curfew.tests.agent.Stops.timeOut;
import static dev.curfew.tests.agent.Stops.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(CurfewExtension.class)
class MongoTest {
  /** It takes 100 s in all. The server looks for a hang-up between two documents. */
  private static final Document SLOW = new Document("$where", "sleep(10) || false");

  @Test
  void aQueryEndsAtTheServerAndTheNextOneSucceeds(ManualClock clock, @TempDir Path folder)
      throws IOException {
    try (LocalServer server = LocalServer.mongo(folder);
        MongoClient mongo =
            MongoClients.create("mongodb://" + LocalServer.HOST + ":" + server.port())) {
      MongoCollection<Document> orders = mongo.getDatabase("shop").getCollection("orders");
      orders.insertMany(Stream.generate(Document::new).limit(10_000).toList());

      for (Curfew curfew : List.of(ON_PLATFORM_THREAD, CALL)) {
        Task<Document> task = curfew.fork(() -> orders.find(SLOW).first());
        until(() -> runningQueries(mongo) == 1);

        timeOut(clock, task);

        until(() -> runningQueries(mongo) == 0);
        long count = curfew.call(orders::estimatedDocumentCount);
        assertThat(count).isEqualTo(10_000);
      }
    }
  }

  private static int runningQueries(MongoClient mongo) {
    Document query = new Document("currentOp", 1).append("command.find", "orders");
    return mongo.getDatabase("admin").runCommand(query).getList("inprog", Document.class).size();
  }
}
