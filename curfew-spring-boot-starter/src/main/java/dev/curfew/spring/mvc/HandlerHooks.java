package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandlerComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ServletResponseMethodArgumentResolver;

/**
 * Lets an {@link Exchange} see a handler's return value before anything is written, and guard the
 * response that a handler asks for. Requests without an exchange pass straight through.
 */
final class HandlerHooks {
  /** Its lists cannot tell, since an application may have wrapped what is in them. */
  private static final Set<RequestMappingHandlerAdapter> HOOKED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private HandlerHooks() {}

  /**
   * Edits the lists themselves: what is added in the usual way comes after Spring's own. An adapter
   * that several contexts can see is edited once.
   */
  static void install(RequestMappingHandlerAdapter adapter) {
    if (!HOOKED.add(adapter)) {
      return;
    }
    List<HandlerMethodReturnValueHandler> handlers =
        new ArrayList<>(requireNonNull(adapter.getReturnValueHandlers()));
    handlers.add(0, new ReturnValues(adapter));
    adapter.setReturnValueHandlers(handlers);

    List<HandlerMethodArgumentResolver> resolvers =
        new ArrayList<>(requireNonNull(adapter.getArgumentResolvers()));
    resolvers.replaceAll(
        resolver ->
            resolver.getClass() == ServletResponseMethodArgumentResolver.class
                ? new ResponseArguments()
                : resolver);
    adapter.setArgumentResolvers(resolvers);
  }

  /** An async handler only so that Spring does not skip it for a custom async type. */
  private static final class ReturnValues implements AsyncHandlerMethodReturnValueHandler {
    private final RequestMappingHandlerAdapter adapter;
    private final List<HandlerMethodReturnValueHandler> original;
    private volatile @Nullable Rest known;

    /** The handlers after this one, as long as the adapter's list is {@code all}. */
    private record Rest(
        List<HandlerMethodReturnValueHandler> all, HandlerMethodReturnValueHandler handlers) {}

    ReturnValues(RequestMappingHandlerAdapter adapter) {
      this.adapter = adapter;
      this.original = List.copyOf(requireNonNull(adapter.getReturnValueHandlers()));
    }

    /**
     * Checked each time, since an application may rearrange the list after start-up. If it has
     * wrapped this handler too, the list no longer says which come after it.
     */
    private HandlerMethodReturnValueHandler rest() {
      List<HandlerMethodReturnValueHandler> now = requireNonNull(adapter.getReturnValueHandlers());
      Rest rest = known;
      if (rest == null || !now.equals(rest.all)) {
        int own = now.indexOf(this);
        rest =
            new Rest(
                new ArrayList<>(now),
                new HandlerMethodReturnValueHandlerComposite()
                    .addHandlers(own < 0 ? original : now.subList(own + 1, now.size())));
        known = rest;
      }
      return rest.handlers;
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
      return true;
    }

    @Override
    public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
      return false;
    }

    @Override
    public void handleReturnValue(
        @Nullable Object value,
        MethodParameter type,
        ModelAndViewContainer container,
        NativeWebRequest request)
        throws Exception {
      Exchange exchange = Exchange.running(request);
      if (exchange == null) {
        rest().handleReturnValue(value, type, container, request);
      } else {
        exchange.handleValue(
            value,
            type,
            request,
            (handed, to) -> rest().handleReturnValue(handed, type, container, to));
      }
    }
  }

  private static final class ResponseArguments extends ServletResponseMethodArgumentResolver {
    @Override
    public @Nullable Object resolveArgument(
        MethodParameter parameter,
        @Nullable ModelAndViewContainer container,
        NativeWebRequest request,
        @Nullable WebDataBinderFactory binders)
        throws Exception {
      Exchange exchange = Exchange.running(request);
      return super.resolveArgument(
          parameter, container, exchange == null ? request : exchange.guarded(request), binders);
    }
  }
}
