package org.springframework.samples;

import dev.curfew.Curfew;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application's controller whose package looks like Spring's own, as Spring Data REST's do. */
@RestController
public class ClinicController {
  @GetMapping("/clinic")
  String budget() {
    return Curfew.current().remaining().orElseThrow().toString();
  }
}
