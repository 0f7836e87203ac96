package dev.curfew.jdbc.internal.driver;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A cancel failed, and cannot take effect later. So it does not make the connection unsafe. */
public final class CancelNotSentException extends SQLException {
  private static final long serialVersionUID = 1;

  CancelNotSentException(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }
}
