package dev.curfew.internal.base;

import org.jspecify.annotations.Nullable;

/**
 * An element that is its own node in a doubly linked list, so that joining and leaving allocate
 * nothing and search nothing. The list's owner keeps its first node, and does the locking.
 */
public abstract class ListNode<N extends ListNode<N>> {
  private @Nullable N previous;
  private @Nullable N next;

  /** Puts a node in front, and returns it as the new first. */
  public static <N extends ListNode<N>> N add(@Nullable N first, N node) {
    if (first != null) {
      links(first).previous = node;
      links(node).next = first;
    }
    return node;
  }

  /** Returns the new first node. Does nothing if the node is in no list. */
  public static <N extends ListNode<N>> @Nullable N remove(@Nullable N first, N node) {
    N previous = links(node).previous;
    N next = links(node).next;
    if (previous != null) {
      links(previous).next = next;
      links(node).previous = null;
    }
    if (next != null) {
      links(next).previous = previous;
      links(node).next = null;
    }
    return first == node ? next : first;
  }

  public static <N extends ListNode<N>> @Nullable N after(N node) {
    return links(node).next;
  }

  private static <N extends ListNode<N>> ListNode<N> links(N node) {
    return node;
  }
}
