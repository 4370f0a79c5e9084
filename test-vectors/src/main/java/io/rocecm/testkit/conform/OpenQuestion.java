package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The tester's message that the peer has yet to answer on one connection, and when it last went out. */
final class OpenQuestion {
    private @Nullable MessageType question;
    private long lastAsked;
    private int requestRepeats;

    void onAsked(MessageType type, long now) {
        question = type;
        lastAsked = now;
    }

    void onRequestRepeated(long now) {
        requestRepeats++;
        lastAsked = now;
    }

    /** How long the peer took at least, if this message is the answer that was outstanding. */
    OptionalLong answerTime(CmPacket message, long time) {
        boolean answers = switch (message.type) {
            case REP, REJ -> question == MessageType.REQ;
            case RTU -> question == MessageType.REP;
            case DREP -> question == MessageType.DREQ;
            case SIDR_REP -> question == MessageType.SIDR_REQ;
            default -> false;
        };
        if (!answers) {
            return OptionalLong.empty();
        }
        question = null;
        return OptionalLong.of(time - lastAsked);
    }

    boolean awaitsDrep() {
        return question == MessageType.DREQ;
    }

    long lastAsked() {
        return lastAsked;
    }

    int requestRepeats() {
        return requestRepeats;
    }
}
