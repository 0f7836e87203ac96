package dev.curfew.internal.thread;

/** The last step of a thread's watch, without the look at the stack that leads to it. */
public final class Handshake {
  private Handshake() {}

  /** Sends the interrupt that the calling thread's present frame was judged to need. */
  public static Runnable senderForThisFrame() {
    Frame frame = Frame.top();
    return () -> Interrupts.send(frame, frame, () -> true);
  }
}
