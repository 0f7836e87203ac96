package dev.curfew.benchmarks;

import com.alibaba.csp.sentinel.Entry;
import com.alibaba.csp.sentinel.EntryType;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.alibaba.csp.sentinel.slots.system.SystemRule;
import com.alibaba.csp.sentinel.slots.system.SystemRuleManager;
import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A peer's limiter for one route, as a servlet filter would use it. */
interface Limiter {
  /** Hears how an admitted request ended. */
  interface Pass {
    void end(boolean inTime);
  }

  Limiter NONE = () -> Optional.of(inTime -> {});

  /** Empty if the request is refused. */
  Optional<Pass> enter();

  /** The README lists the variants. A number after a colon is a size. */
  static Limiter of(String variant, String path, Scenario scenario, Route route) {
    int colon = variant.indexOf(':');
    int size = colon < 0 ? 0 : Integer.parseInt(variant.substring(colon + 1));
    return switch (colon < 0 ? variant : variant.substring(0, colon)) {
      case "curfew", "off" -> NONE;
      case "gradient2" ->
          netflix(
              size == 0
                  ? Gradient2Limit.newDefault()
                  : Gradient2Limit.newBuilder()
                      .initialLimit(size)
                      .minLimit(2)
                      .queueSize(1)
                      .build());
      case "vegas" ->
          netflix(
              size == 0
                  ? VegasLimit.newDefault()
                  : VegasLimit.newBuilder().initialLimit(size).build());
      case "sentinel-system" -> sentinelSystem(variant + path);
      case "sentinel-breaker" -> sentinelBreaker(variant + path, route);
      case "sentinel-threads" -> sentinelThreads(variant + path, size);
      case "resilience4j" -> bulkhead(size);
      case "sized" -> route.isOverloaded() ? bulkhead(scenario.sized()) : NONE;
      default -> throw new IllegalArgumentException("there is no variant named " + variant);
    };
  }

  private static Limiter netflix(Limit limit) {
    SimpleLimiter<String> limiter = SimpleLimiter.newBuilder().limit(limit).build();
    return () ->
        limiter
            .acquire("")
            .map(
                listener ->
                    inTime -> {
                      if (inTime) {
                        listener.onSuccess();
                      } else {
                        listener.onDropped();
                      }
                    });
  }

  private static Limiter bulkhead(int size) {
    Bulkhead bulkhead =
        Bulkhead.of(
            "route",
            BulkheadConfig.custom()
                .maxConcurrentCalls(size)
                .maxWaitDuration(Duration.ZERO)
                .build());
    return () ->
        bulkhead.tryAcquirePermission()
            ? Optional.of(inTime -> bulkhead.onComplete())
            : Optional.empty();
  }

  /** Its adaptive protection, with a system load of zero so that it is always on. */
  private static Limiter sentinelSystem(String resource) {
    SystemRule rule = new SystemRule();
    rule.setHighestSystemLoad(0);
    SystemRuleManager.loadRules(List.of(rule));
    return sentinel(resource, EntryType.IN);
  }

  private static Limiter sentinelBreaker(String resource, Route route) {
    DegradeRule rule =
        new DegradeRule(resource)
            .setGrade(RuleConstant.DEGRADE_GRADE_RT)
            .setCount(0.9 * route.budgetMillis())
            .setSlowRatioThreshold(0.5)
            .setTimeWindow(1);
    DegradeRuleManager.loadRules(
        Stream.concat(DegradeRuleManager.getRules().stream(), Stream.of(rule)).toList());
    return sentinel(resource, EntryType.OUT);
  }

  private static Limiter sentinelThreads(String resource, int size) {
    FlowRule rule = new FlowRule(resource).setGrade(RuleConstant.FLOW_GRADE_THREAD).setCount(size);
    FlowRuleManager.loadRules(
        Stream.concat(FlowRuleManager.getRules().stream(), Stream.of(rule)).toList());
    return sentinel(resource, EntryType.OUT);
  }

  /** The system rule is global, and sees only entries of the type IN. */
  private static Limiter sentinel(String resource, EntryType type) {
    return () -> {
      try {
        Entry entry = SphU.entry(resource, type);
        return Optional.of(inTime -> entry.exit());
      } catch (BlockException e) {
        return Optional.empty();
      }
    };
  }
}
