package io.rocecm.testkit.explore;

import io.rocecm.codec.cm.Mad;
import org.jspecify.annotations.Nullable;

/**
 * One thing that can happen to one side.
 *
 * @param attempt which of the side's attempts it concerns; a repeated REQ can make a server start a second
 */
record Input(Kind kind, int attempt, @Nullable Message message) {
    static final Input TIMER = new Input(Kind.TIMER, 0, null);
    static final Input RESTART = new Input(Kind.RESTART, 0, null);

    /** Kinds that are due are what a prompt system does before its next timer fires. */
    enum Kind {
        RECEIVE,
        TIMER,
        ACCEPT,
        REJECT,
        END,
        QUEUE_PAIR_READY,
        QUEUE_PAIR_FAILS,
        FIRST_DATA,
        RESTART;

        boolean isDue() {
            return this == ACCEPT || this == QUEUE_PAIR_READY;
        }

        boolean isFault() {
            return this == QUEUE_PAIR_FAILS || this == RESTART;
        }
    }

    /** There is one of these for each distinct MAD, so that comparing them is cheap. */
    static final class Message {
        final Mad mad;

        Message(Mad mad) {
            this.mad = mad;
        }

        @Override
        public String toString() {
            return mad.message().type().toString();
        }
    }

    static Input receive(Message message) {
        return new Input(Kind.RECEIVE, 0, message);
    }

    @Override
    public String toString() {
        return kind + (message == null ? "" : " " + message) + (attempt == 0 ? "" : " of attempt " + (attempt + 1));
    }
}
