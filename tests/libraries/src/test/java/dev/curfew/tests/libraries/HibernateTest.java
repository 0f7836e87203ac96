package dev.curfew.tests.libraries;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;

/** Hibernate makes some of a query's statements from a {@code finally}. They are ordinary work. */
class HibernateTest extends LibraryFixture {
  @Entity(name = "Basket")
  static class Basket {
    @Id long id;

    @ElementCollection(fetch = FetchType.EAGER)
    Set<String> items = new HashSet<>();
  }

  @Test
  void theLoadOfAnEagerCollectionIsInterrupted() {
    try (SessionFactory database =
        new Configuration()
            .addAnnotatedClass(Basket.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:baskets")
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .setStatementInspector(this::holdUpTheItems)
            .buildSessionFactory()) {
      database.inTransaction(session -> session.persist(new Basket()));

      assertEndsWhenStoppedIn(
          "Gate.pass",
          () ->
              database.inSession(
                  session -> session.createQuery("from Basket", Basket.class).list()));
    }
  }

  private String holdUpTheItems(String sql) {
    if (sql.startsWith("select") && sql.contains("Basket_items")) {
      slow.block();
    }
    return sql;
  }
}
