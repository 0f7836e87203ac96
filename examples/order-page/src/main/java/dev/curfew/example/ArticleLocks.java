package dev.curfew.example;

import java.io.IOException;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Keeps a read lock on an article, as a row in the database, while its stock is looked up. It knows
 * nothing of Curfew: a plain {@code finally} releases the lock, after a timeout too.
 */
@Component
public class ArticleLocks {
  /** A call to another service. */
  interface LookUp {
    String run() throws IOException, InterruptedException;
  }

  private final JdbcClient jdbc;
  private final boolean enabled;

  ArticleLocks(JdbcClient jdbc, @Value("${order-page.locks:true}") boolean enabled) {
    this.jdbc = jdbc;
    this.enabled = enabled;
  }

  /** How many locks are held now. */
  public int held() {
    return jdbc.sql("select count(*) from curfew_demo_locks").query(Integer.class).single();
  }

  String holding(int sku, LookUp lookUp) throws IOException, InterruptedException {
    if (!enabled) {
      return lookUp.run();
    }
    String holder = UUID.randomUUID().toString();
    try {
      jdbc.sql("insert into curfew_demo_locks values (?, ?)").params(holder, sku).update();
      return lookUp.run();
    } finally {
      jdbc.sql("delete from curfew_demo_locks where holder = ?").param(holder).update();
    }
  }
}
