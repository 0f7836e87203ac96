package dev.curfew.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.soak.Journal.Column;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** PostgreSQL as a witness, on a connection that passes neither Curfew nor the freezing link. */
final class Database implements AutoCloseable {
  private final Connection connection;
  private final JdbcTemplate jdbc;

  Database(String url) throws SQLException, IOException {
    connection = DriverManager.getConnection(url);
    jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    jdbc.execute(new ClassPathResource("soak.sql").getContentAsString(UTF_8));
  }

  Map<String, Long> inUse() {
    return Map.of(
        "PostgreSQL queries running", sessions("state = 'active'"),
        "PostgreSQL transactions open", sessions("state <> 'idle'"));
  }

  long sessions() {
    return sessions("true");
  }

  long sold() {
    return jdbc.queryForObject("select sum(sold) from shelf", Long.class);
  }

  void copyRowsTo(Journal journal) {
    copy("select id, 1 from orders", journal, Column.ORDERS);
    copy("select order_id, count(*) from line group by 1", journal, Column.LINES);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private void copy(String sql, Journal journal, Column column) {
    jdbc.query(sql, (RowCallbackHandler) row -> journal.add(row.getInt(1), column, row.getInt(2)));
  }

  private long sessions(String condition) {
    return jdbc.queryForObject(
        "select count(*) from pg_stat_activity where application_name = 'service' and " + condition,
        Long.class);
  }
}
