package dev.curfew.spring.admission;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code curfew.web.admission}.
 *
 * @param enabled Whether budgeted routes refuse what cannot finish in time.
 */
@ConfigurationProperties("curfew.web.admission")
record AdmissionProperties(@DefaultValue("true") boolean enabled) {}
