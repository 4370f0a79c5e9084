package io.rocecm.testkit.sim;

/** What can go wrong. Each episode turns about half of these on, at a rate of its own up to the highest. */
enum Fault {
    // For each frame.
    LOSS(0.3),
    DUPLICATION(0.3),
    REORDERING(0.5),
    LONG_DELAY(0.1),
    CORRUPTION(0.1),

    // For each call of an application.
    SLOW_CALLBACK(0.1),
    SLOW_DECISION(0.3),
    NO_DECISION(0.03),
    THROWING_HANDLER(0.1),
    REJECTION(0.2),
    CANCELLATION(0.2),
    TIME_LIMIT(0.2),
    WRONG_PORT(0.05),
    OVERSIZED_MTU(0.05),
    SLOW_DEVICE_STEP(0.3),
    FAILING_DEVICE_STEP(0.1),

    // For each write of a journal.
    SLOW_DISK(0.3),
    FULL_DISK(0.02),

    // For each new connection, somewhere in the network.
    PARTITION(0.03),
    CRASH(0.05),
    POWER_CUT(0.02),
    RESTART(0.02),
    UPGRADE(0.03),
    LISTENER_CLOSED(0.03),
    FATAL_QUEUE_PAIR(0.1),
    STALLED_QUEUE_PAIR(0.1),
    FAILED_QP1_SEND(0.1),
    DEAD_DEVICE(0.005);

    final double highestRate;

    Fault(double highestRate) {
        this.highestRate = highestRate;
    }
}
