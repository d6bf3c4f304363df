package dev.twinkafka.internal.route;

/** What a route does when its source lost records before it copied them, or its target lost copies. */
public enum OnGap {
    /** Copy again what the source still has, and report the rest until someone accepts it. */
    RECOVER,
    /** Report them once and go on without them. */
    CONTINUE,
    /** Report them and hold the partition. */
    BLOCK
}
