package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.RejectData;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Layer;
import io.rocecm.codec.Field;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrStatus;
import java.util.HexFormat;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A REJ, or a SIDR_REP that says no.
 *
 * @param code the reason or status, or {@link Offer#UNKNOWN} if it was cut off
 * @param data the private data without its trailing zeros; null if it was cut off
 * @param suggestion the first byte of the additional information, or {@link Offer#UNKNOWN}
 */
record Refusal(
        long frame,
        long nanos,
        boolean byClient,
        int code,
        @Nullable String data,
        int suggestion) {
    private static final int MAX_DATA_BYTES = 32;

    static Refusal of(CmPacket message, boolean byClient) {
        int code = message.field(message.isSidr() ? SidrRep.STATUS : Rej.REASON);
        boolean informed =
                !message.isSidr() && message.has(Rej.ADDITIONAL_INFO) && message.field(Rej.ADDITIONAL_INFO_LENGTH) > 0;
        byte[] bytes = message.packet.bytes();
        int body = message.packet.offset(Layer.MESSAGE);
        Field data = message.isSidr() ? SidrRep.PRIVATE_DATA : Rej.PRIVATE_DATA;
        return new Refusal(
                message.frame,
                message.packet.frame().timeNanos(),
                byClient,
                code,
                message.has(data) ? significantHex(data.readBytes(bytes, body)) : null,
                informed ? bytes[body + Rej.ADDITIONAL_INFO.offset()] & 0xFF : Offer.UNKNOWN);
    }

    private static String significantHex(byte[] data) {
        int length = data.length;
        while (length > 0 && data[length - 1] == 0) {
            length--;
        }
        return HexFormat.of().formatHex(data, 0, Math.min(length, MAX_DATA_BYTES));
    }

    boolean isStale() {
        return code == RejectReason.STALE_CONNECTION.code();
    }

    /** Raises the finding and reports the connection. */
    void conclude(RoceConnection connection) {
        boolean gaveUp = byClient
                && (code == RejectReason.TIMEOUT.code()
                        || (connection.server.offer == null && connection.requests > 0 && !connection.server.idKnown));
        FindingCode finding = gaveUp ? FindingCode.ABANDONED : findingCode(connection.sidr);
        ConnectionEnd.Earlier earlier = (byClient ? connection.server : connection.client).earlier;
        Supplier<String> text = () -> gaveUp ? gaveUp(connection) : explain(connection, finding, earlier);
        long sameAs = Keys.of(connection.serviceKey(), byClient ? ~code : code, Objects.hashCode(data));
        if (gaveUp && connection.requests > 1 && !connection.server.spoke && !connection.server.peer.answersUnseen) {
            connection.raise(
                    FindingCode.UNANSWERED,
                    sameAs,
                    () -> connection.service() + " did not answer the REQ from " + connection.client.peer + ", sent "
                            + connection.requests + " times, and the client withdrew it.",
                    connection.firstFrame,
                    frame);
        } else if (connection.recovered) {
            connection.raise(finding, Severity.NOTE, sameAs, () -> text.get() + " The next attempt succeeded.", frame);
        } else if (finding == FindingCode.STALE_CONNECTION && earlier != null) {
            connection.raise(finding, Keys.of(sameAs, earlier.number()), text, earlier.frame(), frame);
        } else {
            connection.raise(finding, sameAs, text, frame);
        }
        connection.report(gaveUp ? Outcome.ABANDONED : Outcome.REJECTED, text);
    }

    private FindingCode findingCode(boolean sidr) {
        if (code == (sidr ? SidrStatus.SERVICE_ID_UNSUPPORTED.code() : RejectReason.INVALID_SERVICE_ID.code())) {
            return FindingCode.NO_LISTENER;
        }
        if (code == (sidr ? SidrStatus.REJECTED.code() : RejectReason.CONSUMER_REJECT.code())) {
            return FindingCode.CONSUMER_REJECT;
        }
        return !sidr && code == RejectReason.STALE_CONNECTION.code()
                ? FindingCode.STALE_CONNECTION
                : FindingCode.REJECTED;
    }

    private String gaveUp(RoceConnection connection) {
        long waited = nanos - connection.firstNanos;
        return "The client gave up on " + connection.service() + (waited > 0 ? " after " + ValueText.time(waited) : "")
                + (connection.server.offer == null ? ", before any REP." : ", though a REP had been sent.");
    }

    private String explain(RoceConnection connection, FindingCode finding, ConnectionEnd.@Nullable Earlier earlier) {
        String who = byClient
                ? "The client refused the reply of " + connection.service()
                : "The server " + connection.service() + " refused";
        String reason = code == Offer.UNKNOWN
                ? ""
                : connection.sidr
                        ? " with SIDR status " + new SidrStatus(code)
                        : " with reason " + new RejectReason(code);
        return switch (finding) {
            case NO_LISTENER -> "Nothing listens on " + connection.service() + ": refused" + reason + ".";
            case CONSUMER_REJECT -> who + reason + ": " + applicationReason(connection) + ".";
            case STALE_CONNECTION ->
                connection.twin != 0
                        ? who + reason + ": the client asked twice for one QPN, under different ids (see connection "
                                + connection.twin + "). That retry is the cause."
                        : who + reason + ": it still has "
                                + (earlier == null
                                        ? "a connection, not in this capture,"
                                        : "connection " + earlier.number() + " (frame " + earlier.frame() + ")")
                                + " with the same GUID and QPN. Its peer probably restarted without disconnecting.";
            default -> who + reason + suggestedMtu() + ".";
        };
    }

    private String suggestedMtu() {
        if (code != RejectReason.INVALID_PATH_MTU.code()) {
            return "";
        }
        return Mtu.ofCode(suggestion >> 4)
                .map(mtu -> ", and suggests an MTU of " + mtu.bytes())
                .orElse("");
    }

    private String applicationReason(RoceConnection connection) {
        if (data == null) {
            return "its private data was not captured";
        }
        if (data.isEmpty()) {
            return connection.client.faults.isEmpty()
                    ? "no reason given"
                    : "no reason given, but " + connection.client.faults.get(0).rule();
        }
        return RejectData.explain(HexFormat.of().parseHex(data), connection.port());
    }
}
