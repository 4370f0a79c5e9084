package io.rocecm.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.internal.MadBuffer;
import java.util.OptionalInt;

/**
 * A rejection of ours: what the REJ says, and what our own application is told.
 *
 * @param additionalInfo the REJ's ARI, most often a value that we would accept
 */
record Refusal(RejectReason reason, PrivateData additionalInfo, PrivateData privateData, String why) {
    static Refusal of(RejectReason reason, String why) {
        return withInfo(reason, new byte[0], why);
    }

    static Refusal withInfo(RejectReason reason, byte[] additionalInfo, String why) {
        return new Refusal(reason, PrivateData.of(additionalInfo), PrivateData.EMPTY, why);
    }

    static Refusal byApplication(PrivateData data) {
        return new Refusal(RejectReason.CONSUMER_REJECT, PrivateData.EMPTY, data, "our application said no");
    }

    MadBuffer writeTo(MadBuffer rej, int localCommId, int remoteCommId, Subject subject) {
        return rej.set(Rej.LOCAL_COMM_ID, localCommId)
                .set(Rej.REMOTE_COMM_ID, remoteCommId)
                .set(Rej.SUBJECT, subject.code())
                .set(Rej.REASON, reason.code())
                .set(Rej.ADDITIONAL_INFO_LENGTH, additionalInfo.size())
                .setBytes(Rej.ADDITIONAL_INFO, 0, additionalInfo.toBytes())
                .setBytes(Rej.PRIVATE_DATA, 0, privateData.toBytes());
    }

    Ending toEnding(EndReason endReason, ServiceAddress peer) {
        String text = "refused " + peer + " (" + reason.code() + "): " + why;
        return new Ending(endReason, text, OptionalInt.of(reason.code()), privateData);
    }
}
