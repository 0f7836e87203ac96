package dev.curfew.tests.spring;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.model;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.view;

import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import org.junit.jupiter.api.Test;
import org.springframework.stereotype.Controller;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.context.WebApplicationContext;

/** It loads the context itself, since Spring 7's extension needs JUnit 6. */
class SliceTest {
  @Test
  void aWebMvcTestHasBudgetsAndStillShowsTheViewsName() throws Exception {
    TestContext test = new TestContextManager(Slice.class).getTestContext();
    try {
      MockMvcBuilders.webAppContextSetup((WebApplicationContext) test.getApplicationContext())
          .build()
          .perform(get("/slice"))
          .andExpect(model().attribute("scope", "GET /slice"))
          .andExpect(view().name("page"));
    } finally {
      test.markApplicationContextDirty(null);
    }
  }

  @Controller
  static class Page {
    @Budget("1h")
    @GetMapping("/slice")
    String page(Model model) {
      model.addAttribute("scope", Curfew.current().name());
      return "page";
    }
  }
}
