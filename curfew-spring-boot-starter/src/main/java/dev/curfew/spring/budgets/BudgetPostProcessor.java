package dev.curfew.spring.budgets;

import dev.curfew.spring.Budget;
import dev.curfew.spring.Coverage;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Proxies the beans that have a {@link Budget} on anything but a request handler, and checks every
 * annotation at start-up, those of handlers too.
 */
@SuppressWarnings("serial")
final class BudgetPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor
    implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent> {
  private static final String MAPPING = "org.springframework.web.bind.annotation.Mapping";

  private final transient Supplier<Budgets> budgets;
  private final transient Coverage coverage;

  /** Checks wait for the other singletons, since they need the application's bulkhead beans. */
  private final transient Queue<Runnable> checks = new ConcurrentLinkedQueue<>();

  private final transient Set<Class<?>> seen = ConcurrentHashMap.newKeySet();
  private volatile boolean started;

  BudgetPostProcessor(
      ObjectProvider<Budgets> provider, Coverage coverage, Environment environment) {
    this.coverage = coverage;
    budgets = SingletonSupplier.of(provider::getObject);
    advisor = new DefaultPointcutAdvisor(new Advised(), new BudgetInterceptor(budgets));
    // Outside a transaction, whose proxy is made earlier, and inside @Async, whose is made later.
    setBeforeExistingAdvisors(true);
    setOrder(Ordered.LOWEST_PRECEDENCE - 1);
    setProxyTargetClass(
        environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    Class<?> type = ClassUtils.getUserClass(AopUtils.getTargetClass(bean));
    if (AnnotationUtils.isCandidateClass(type, Budget.class) && seen.add(type)) {
      checks.add(() -> check(type));
      runChecks();
    }
    return super.postProcessAfterInitialization(bean, beanName);
  }

  @Override
  public void afterSingletonsInstantiated() {
    started = true;
    runChecks();
  }

  /** A post-processor sees only its own context's beans, and a child's must not fail in silence. */
  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    ApplicationContext context = event.getApplicationContext();
    if (context.getBeanNamesForType(BudgetPostProcessor.class, true, false).length > 0) {
      return;
    }
    for (String name : context.getBeanDefinitionNames()) {
      Class<?> type = context.getType(name, false);
      if (type != null && isEligible(ClassUtils.getUserClass(type))) {
        coverage.notCovered(
            "@Budget on " + ClassUtils.getUserClass(type).getName(),
            "it has no effect in a child context, except on a request handler. Add"
                + " @ImportAutoConfiguration(CurfewAutoConfiguration.class) to that context.");
      }
    }
  }

  private void runChecks() {
    for (Runnable check; started && (check = checks.poll()) != null; ) {
      check.run();
    }
  }

  private void check(Class<?> type) {
    Budget onClass = Budgets.onClass(type);
    if (onClass != null) {
      budgets.get().read(onClass, ClassUtils.getShortName(type));
    }
    for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type)) {
      Budget budget = AnnotatedElementUtils.findMergedAnnotation(method, Budget.class);
      if (budget == null) {
        continue;
      }
      String place = Budgets.nameOf(method, type);
      budgets.get().read(budget, place);
      int unreachable = Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL;
      if ((method.getModifiers() & unreachable) != 0 && !isHandler(method, type)) {
        throw new IllegalStateException(
            "@Budget on "
                + place
                + " would have no effect: a proxy cannot reach a private, static or final method");
      }
    }
  }

  private static boolean isController(Class<?> type) {
    return AnnotatedElementUtils.hasAnnotation(type, Controller.class);
  }

  private static boolean isHandler(Method method, Class<?> type) {
    return isController(type)
        && MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).isPresent(MAPPING);
  }

  private static final class Advised extends StaticMethodMatcherPointcut {
    @Override
    public boolean matches(Method method, Class<?> type) {
      if (!AnnotationUtils.isCandidateClass(type, Budget.class)) {
        return false;
      }
      if (Budgets.onMethod(method, type) != null) {
        return !isHandler(AopUtils.getMostSpecificMethod(method, type), type);
      }
      return Modifier.isPublic(method.getModifiers())
          && !ReflectionUtils.isObjectMethod(method)
          && Budgets.onClass(type) != null
          && !isController(type);
    }
  }
}
