package dev.curfew.example;

import dev.curfew.example.Page.Order;
import dev.curfew.example.backend.SlowQueries;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Looks orders up. It is plain JDBC: the starter has wrapped the data source. */
@Component
public class Orders {
  private final JdbcClient jdbc;
  private final SlowQueries slowQueries;
  private final Workers workers;

  Orders(JdbcClient jdbc, SlowQueries slowQueries, Workers workers) {
    this.jdbc = jdbc;
    this.slowQueries = slowQueries;
    this.workers = workers;
  }

  /** The order with this id. */
  public Order find(int id) {
    try (Workers.Shift ignored = workers.begin(id)) {
      slowQueries.stall(id);
      return jdbc.sql("select sku, customer from curfew_demo_orders where id = ?")
          .param(id)
          .query((row, number) -> new Order(id, row.getInt("sku"), row.getString("customer")))
          .optional()
          .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
    }
  }
}
