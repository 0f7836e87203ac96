package dev.curfew.spring.mvc;

import dev.curfew.CurfewRuntime;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.LateResults;
import dev.curfew.spring.admission.Admission;
import dev.curfew.spring.container.DisconnectWatcher;

/** What all budgeted requests share. */
record WebSupport(
    CurfewProperties.Web settings,
    CurfewRuntime runtime,
    DisconnectWatcher watcher,
    LateResults lateResults,
    Admission admission,
    Timeouts timeouts,
    TimeoutLog log) {}
