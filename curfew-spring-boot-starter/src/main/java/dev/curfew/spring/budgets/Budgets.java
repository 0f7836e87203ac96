package dev.curfew.spring.budgets;

import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.Curfews;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds {@link Budget} annotations, and turns them into curfews. */
public final class Budgets {
  /**
   * What an annotation asks for.
   *
   * @param curfew makes its curfew, given the name for the scopes
   * @param exempt whether it asks for no curfew at all
   */
  public record Declared(Function<String, Curfew> curfew, boolean exempt, boolean callerMayStop) {
    /** What no annotation asks for. */
    public static final Declared NOTHING = new Declared(Curfew::inherit, true, false);

    /** The same with another budget, or, given null, with no curfew at all. */
    public Declared withBudget(@Nullable Duration time) {
      return time == null
          ? new Declared(Curfew::inherit, true, callerMayStop)
          : new Declared(curfew.andThen(base -> base.withBudget(time)), false, callerMayStop);
    }
  }

  private final Curfews curfews;
  private final Environment environment;

  Budgets(Curfews curfews, Environment environment) {
    this.curfews = curfews;
    this.environment = environment;
  }

  static @Nullable Budget onMethod(Method method, Class<?> type) {
    Method specific = AopUtils.getMostSpecificMethod(method, type);
    return AnnotatedElementUtils.findMergedAnnotation(specific, Budget.class);
  }

  static @Nullable Budget onClass(Class<?> type) {
    return AnnotatedElementUtils.findMergedAnnotation(type, Budget.class);
  }

  static String nameOf(Method method, Class<?> type) {
    return ClassUtils.getShortName(ClassUtils.getUserClass(type)) + "." + method.getName();
  }

  /** What the method's annotation, or else its class's, asks for. */
  public @Nullable Declared of(Method method, Class<?> type) {
    Budget budget = onMethod(method, type);
    if (budget == null) {
      budget = onClass(type);
    }
    if (budget == null) {
      budget = onClass(method.getDeclaringClass()); // an interface that only a proxy implements
    }
    return budget == null ? null : read(budget, nameOf(method, type));
  }

  /** Throws an error that names the place if the annotation has a bad value. */
  Declared read(Budget budget, String place) {
    try {
      return read(budget);
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException("Bad @Budget on " + place + ": " + e.getMessage(), e);
    }
  }

  private Declared read(Budget budget) {
    String value = environment.resolveRequiredPlaceholders(budget.value()).strip();
    String entry = environment.resolveRequiredPlaceholders(budget.curfew()).strip();
    if (value.equalsIgnoreCase(Budget.NONE)) {
      return new Declared(Curfew::inherit, true, budget.callerMayStop());
    }
    if (value.isEmpty() && entry.isEmpty()) {
      throw new IllegalArgumentException("give it a duration, such as \"800ms\", or a curfew");
    }
    Function<String, Curfew> curfew = Curfew::inherit;
    if (!entry.isEmpty()) {
      curfews.get(entry); // fails now if there is no such entry
      curfew = name -> curfews.build(entry, name);
    }
    if (!value.isEmpty()) {
      Duration time = DurationStyle.detectAndParse(value);
      CurfewProperties.requirePositive(time, "its value");
      curfew = curfew.andThen(base -> base.withBudget(time));
    }
    if (!budget.interrupt()) {
      curfew = curfew.andThen(Curfew::withoutInterrupt);
    }
    if (budget.detached()) {
      if (value.isEmpty() && curfews.get(entry).budget().isEmpty()) {
        throw new IllegalArgumentException("a detached curfew needs a budget of its own");
      }
      curfew = curfew.andThen(Curfew::detached);
    }
    return new Declared(curfew, false, budget.callerMayStop());
  }
}
