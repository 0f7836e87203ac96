package dev.curfew.soak;

/** What a caller can learn of its request. */
enum Told {
  SUCCESS(200),
  FALLBACK(200),
  FAILED(502),
  REFUSED(429),
  NOT_STARTED(504),
  /** After the work had started, and with no word of a commit. */
  TIMED_OUT(504),
  TIMED_OUT_ROLLED_BACK(504),
  TIMED_OUT_COMMITTED(504),
  TIMED_OUT_COMMIT_UNKNOWN(504),
  /** A stream whose connection was aborted. */
  CUT_SHORT(0),
  /** The caller left. */
  NOTHING(0);

  final int status;

  Told(int status) {
    this.status = status;
  }

  /** Reads the tags of a stopped scope, as the message of its timeout shows them. */
  static Told afterStop(String tags) {
    if (tags.contains("jdbc.lastCommit=committed")) {
      return TIMED_OUT_COMMITTED;
    } else if (tags.contains("jdbc.lastCommit=unknown")) {
      return TIMED_OUT_COMMIT_UNKNOWN;
    }
    return tags.contains("jdbc.lastCommit=failed") || tags.contains("jdbc.refusedCommit")
        ? TIMED_OUT_ROLLED_BACK
        : TIMED_OUT;
  }

  boolean isTimeout() {
    return status == 504;
  }

  /** The body that tells this to the caller with this id. */
  String to(long id) {
    return id + " " + name();
  }
}
