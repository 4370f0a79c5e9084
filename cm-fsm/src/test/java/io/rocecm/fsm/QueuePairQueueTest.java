package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QueuePairQueueTest {
    private final QueuePairQueue queue = new QueuePairQueue();
    private final CmId first = MachineRig.looseId();
    private final CmId second = MachineRig.looseId();

    @Test
    void oneThatLeavesTakesNoOtherWithItAndTheLastLeavesTheQueueEmpty() {
        queue.add(first, 0);
        queue.add(second, 0);

        queue.remove(first);
        queue.remove(first);
        assertThat(queue.all()).containsExactly(second);

        queue.remove(second);
        assertThat(queue.isEmpty()).isTrue();
    }

    @Test
    void anOfferGoesDownTheLineAndSaysWhetherItWasTaken() {
        queue.add(first, 0);
        queue.add(second, 0);

        assertThat(queue.serveOne(peer -> true, id -> false, 1)).isFalse();
        assertThat(queue.serveOne(peer -> true, second::equals, 2)).isTrue();

        assertThat(queue.all()).containsExactly(first);
        assertThat(queue.lastMoved()).as("the first has not been served").isZero();
    }
}
