package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.GRACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;

/** Public, as H2 requires of a class whose method it calls. */
@ExtendWith(CurfewExtension.class)
public class EmbeddedTest {
  private static final String WRITE = "update account set balance = 1 where id = 1";
  static volatile Gate midRead;

  public static int pause(int id) {
    if (id == 1) {
      midRead.block();
    }
    return 1;
  }

  static void definePause(Connection connection) throws SQLException {
    midRead = Gate.stubborn();
    execute(connection, "create alias pause for '" + EmbeddedTest.class.getName() + ".pause'");
  }

  @Test
  void h2StopsALockWaitAtTheDeadlineAndKeepsItsLockTimeout() throws Exception {
    try (Database db = Database.open(Driver.H2);
        Connection connection = db.dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      db.lock();
      statement.addBatch(WRITE);
      statement.addBatch(WRITE);
      Curfew brief = Curfew.of("brief", Duration.ofMillis(100));

      assertThatThrownBy(() -> brief.call(() -> statement.execute(WRITE)))
          .isInstanceOf(DeadlineExceededException.class);
      assertThatThrownBy(() -> brief.call(statement::executeBatch))
          .isInstanceOf(DeadlineExceededException.class);
      db.unlock();
      assertThat(db.balance()).isZero();
      assertThat(number(connection, "call lock_timeout()")).isEqualTo(600_000);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "SQLITE"})
  void aLockTimeoutSetInSqlStaysAndIsARealError(Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = db.dataSource.getConnection()) {
      boolean h2 = driver == Driver.H2;
      Curfew curfew = Curfew.of("request", Duration.ofMinutes(1));
      curfew.run(
          () -> execute(connection, h2 ? "set lock_timeout 20" : "pragma busy_timeout = 20"));
      db.lock();

      assertThatThrownBy(() -> curfew.run(() -> execute(connection, WRITE)))
          .isInstanceOf(SQLException.class);
      assertThat(number(connection, h2 ? "call lock_timeout()" : "pragma busy_timeout"))
          .isEqualTo(20);
    }
  }

  @Test
  void h2OnAFileIsNeverInterrupted(@TempDir Path folder, ManualClock clock) throws Exception {
    String url = "jdbc:h2:" + folder.resolve("db") + ";CACHE_SIZE=64";
    try (Connection setup = DriverManager.getConnection(url)) {
      definePause(setup);
      execute(
          setup,
          "create table big (id int primary key, body clob) as select x, repeat('x', 2000) from system_range(1, 1000)");
    }
    String all = "select count(*) from big where length(body) > 0";
    try (HikariDataSource pool = Database.poolOfOne(url);
        Connection other = DriverManager.getConnection(url);
        Connection connection = CurfewJdbc.wrap(pool).getConnection();
        ResultSet lob =
            connection.createStatement().executeQuery("select body from big where id = 700")) {
      lob.next();
      CompletableFuture<String> body = new CompletableFuture<>();
      Request request =
          Request.start(
              () -> {
                try {
                  number(connection, "select sum(pause(id)) from big");
                } finally {
                  body.complete(lob.getString(1)); // it reads the file
                }
              });
      midRead.awaitArrivals(1);
      clock.advance(BUDGET);
      midRead.open();

      assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
      assertThat(midRead.interrupts()).isZero();
      assertThat(body.getNow("")).hasSize(2000);
      assertThat(number(other, all)).isEqualTo(1000);
    }
    try (Connection reopened = DriverManager.getConnection(url)) {
      assertThat(number(reopened, all)).isEqualTo(1000);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "reader", "clob", "blob", "typed"})
  void h2OnAFileSurvivesALargeObjectThatIsReadWithTheFlagSet(
      String by, @TempDir Path folder, ManualClock clock) throws Exception {
    String url = "jdbc:h2:" + folder.resolve("db");
    try (Connection setup = DriverManager.getConnection(url)) {
      execute(
          setup,
          "create table big (text clob, bytes blob) as select repeat('x', 1000000), stringtoutf8(repeat('x', 1000000))");
    }
    try (HikariDataSource pool = Database.poolOfOne(url);
        Connection connection = CurfewJdbc.wrap(pool).getConnection();
        ResultSet row = connection.createStatement().executeQuery("select * from big")) {
      row.next();
      CompletableFuture<Long> length = new CompletableFuture<>();
      Request request =
          Request.start(
              () -> {
                clock.advance(BUDGET);
                Thread.currentThread().interrupt();
                length.complete(
                    Curfew.current()
                        .shielded(
                            () ->
                                switch (by) {
                                  case "stream" ->
                                      row.getBinaryStream(2)
                                          .transferTo(OutputStream.nullOutputStream());
                                  case "reader" ->
                                      row.getCharacterStream("text")
                                          .transferTo(Writer.nullWriter());
                                  case "clob" ->
                                      (long) row.getClob(1).getSubString(1, 1_000_000).length();
                                  case "blob" ->
                                      (long)
                                          ((Blob) row.getObject(2))
                                              .getBinaryStream()
                                              .readAllBytes()
                                              .length;
                                  default ->
                                      row.getObject(1, Reader.class)
                                          .transferTo(Writer.nullWriter());
                                }));
              });

      assertThat(request.timeout()).hasNoCause();
      assertThat(length).isCompletedWithValue(1_000_000L);
    }
  }

  @Test
  void anEmbeddedConnectionIsKeptEvenPastTheGracePeriod(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      definePause(db.witness);
      Request request = Request.start(() -> db.execute("select pause(id) from account"));
      midRead.awaitArrivals(1);
      clock.advance(BUDGET);
      clock.advance(GRACE);
      midRead.open();

      request.timeout();
      db.assertSurvived();
    }
  }

  @Test
  void aCancelThatH2NeverNoticedDoesNotHitTheNextUseOfTheSameSql(ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      definePause(db.witness);
      String sql = "select pause(id) from account";
      Request request = Request.start(() -> db.execute(sql));
      midRead.awaitArrivals(1);
      clock.advance(BUDGET);
      midRead.open();
      request.timeout();

      // H2 looks for a cancel once in 128 rows.
      execute(db.witness, "insert into account (id) select x from system_range(2, 1000)");
      assertThatCode(() -> db.execute(sql)).doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void h2sLockErrorDoesNotQuoteAParameter(boolean batch) throws Exception {
    try (Database db = Database.open(Driver.H2);
        Connection connection = db.dataSource.getConnection()) {
      execute(db.witness, "alter table account add unique (note)");
      db.witness.setAutoCommit(false);
      execute(db.witness, "insert into account (id, note) values (777777, 'secret')");
      for (String values : List.of("777777, ?", "3, ?")) {
        PreparedStatement insert =
            connection.prepareStatement("insert into account (id, note) values (" + values + ")");
        insert.setString(1, "secret");
        insert.addBatch();
        Throwable timeout =
            catchThrowable(
                () ->
                    Curfew.of("brief", Duration.ofMillis(50))
                        .call(() -> batch ? insert.executeBatch() : insert.execute()));

        assertThat(timeout).isInstanceOf(DeadlineExceededException.class);
        StringWriter log = new StringWriter();
        timeout.printStackTrace(new PrintWriter(log));
        assertThat(log.toString()).doesNotContain("secret");
      }
    }
  }

  /** The driver follows each statement with a begin and a commit, which a stop must not part. */
  @Test
  void sqliteStillAutoCommitsAfterStopsThatCameAsAStatementEnded(ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.SQLITE);
        Connection connection = db.dataSource.getConnection()) {
      Function.create(
          connection.unwrap(SQLiteConnection.class),
          "pause",
          new Function() {
            @Override
            protected void xFunc() throws SQLException {
              midRead.block();
              result(1);
            }
          });
      for (int i = 0; i < 600; i++) {
        midRead = Gate.stubborn();
        Request request = Request.start(() -> execute(connection, "select 1 where pause() = 0"));
        midRead.awaitArrivals(1);
        clock.advance(BUDGET);
        midRead.open();
        request.timeout();
      }

      execute(connection, WRITE);
      assertThat(db.balance()).isEqualTo(1);
    }
  }
}
