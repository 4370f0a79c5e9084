package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import java.util.Optional;

/** Whoever stands for the application on one connection. */
public interface Owner {
    /** For comm ids that are kept only to recognise late messages. */
    Owner NOBODY = new Owner() {
        @Override
        public Optional<QueuePairHandle> reserveQueuePair() {
            return Optional.empty();
        }

        @Override
        public void established(QueuePair queuePair, PrivateData fromPeer) {}

        @Override
        public void ended(Ending ending) {}
    };

    Optional<QueuePairHandle> reserveQueuePair();

    /** Called at most once, and never after {@link #ended}. */
    void established(QueuePair queuePair, PrivateData fromPeer);

    /** Called exactly once, whether or not the connection was established. */
    void ended(Ending ending);
}
