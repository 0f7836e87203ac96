package dev.curfew.tests.spring;

import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.test.context.ContextConfiguration;

/** Each Boot line has its own, since Boot 4 moved the annotation. */
@WebMvcTest(properties = "logging.level.root=warn")
@ContextConfiguration(classes = SliceTest.Page.class)
class Slice {}
