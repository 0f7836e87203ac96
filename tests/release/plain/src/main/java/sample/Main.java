package sample;

import dev.curfew.*;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The README's first example, against a stock service that hangs. */
public class Main {
  // FROM THE README

  private final CountDownLatch interrupted = new CountDownLatch(1);

  public static void main(String[] args) throws InterruptedException {
    // So that a slow machine does not spend the example's 300 ms on loading classes.
    Curfew.of("warm-up", Duration.ofMinutes(1)).fork(() -> "").await();

    Main shop = new Main();
    String page = shop.orderPage(42);
    String lookUp = shop.interrupted.await(30, TimeUnit.SECONDS) ? "stopped" : "ran on";
    Module module = Curfew.class.getModule();
    String from = module.isNamed() ? "module " + module.getName() : "the class path";
    System.out.println(page + "; the look-up " + lookUp + "; Curfew is from " + from);
  }

  private String findOrder(long id) {
    return "order " + id;
  }

  private String queryStock(long id) throws InterruptedException {
    try {
      TimeUnit.MINUTES.sleep(1);
      return id + " in stock";
    } catch (InterruptedException e) {
      interrupted.countDown();
      throw e;
    }
  }
}
