package io.rocecm.capture.replay;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A message that our endpoint sent.
 *
 * @param cause the captured message at whose time it went out; null if a timer sent it
 * @param prompted whether it is the immediate answer to that message
 */
record Sent(CmMessage body, @Nullable Message cause, boolean prompted) {
    MessageType type() {
        return body.type();
    }
}
