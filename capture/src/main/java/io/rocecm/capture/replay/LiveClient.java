package io.rocecm.capture.replay;

import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/** One captured client in a live replay, and how its outcome compares with the captured one. */
final class LiveClient {
    final Script script;
    final Req req;
    boolean reported;

    private final List<ReplayedConnection.Step> exchange = new ArrayList<>();

    LiveClient(Script script) {
        this.script = script;
        req = (Req) script.opening().body();
    }

    /** The REJ with which the captured client withdrew its REQ. */
    Optional<Message> givesUp() {
        return script.from(Role.CLIENT, MessageType.REJ)
                .filter(rej -> rej.rejects(RejectReason.TIMEOUT))
                .findFirst();
    }

    /** The captured REQ, with ours for all that names a host, a connection or a queue pair. */
    Mad disguise(Mad mad, Req ours) {
        PathInfo path = ours.primaryPath();
        boolean routed = script.encapsulation == Encapsulation.ROCE_V2;
        Req disguised = req.toBuilder()
                .localCommId(ours.localCommId())
                .serviceId(ours.serviceId())
                .localCaGuid(ours.localCaGuid())
                .localQpn(ours.localQpn())
                .startingPsn(ours.startingPsn())
                .partitionKey(routed ? req.partitionKey() : ours.partitionKey())
                .primaryPath(
                        routed
                                ? req.primaryPath().toBuilder()
                                        .localGid(path.localGid())
                                        .remoteGid(path.remoteGid())
                                        .build()
                                : path)
                .alternatePath(PathInfo.NONE)
                .privateData(ours.privateData())
                .build();
        return Mad.of(
                mad.header().toBuilder()
                        .attributeModifier(script.opening().header().attributeModifier())
                        .build(),
                disguised);
    }

    void saw(FrameTap.Direction direction, Frame frame) {
        if (exchange.size() < Script.MAX_MESSAGES) {
            exchange.add(new ReplayedConnection.Step(Instant.now(), direction, frame));
        }
    }

    ReplayedConnection failed(Ending ending) {
        Optional<String> capturedFailure = capturedFailure();
        List<Remark> remarks = new ArrayList<>();
        if (capturedFailure.isPresent()) {
            remarks.add(remark(Remark.Kind.NOTE, "The captured connection failed too: " + capturedFailure.get() + "."));
        } else if (ending.reason() != EndReason.ENDPOINT_CLOSED) {
            remarks.add(remark(
                    Remark.Kind.DIFFERENCE,
                    "The live connection failed where the captured one did not: " + ending + "."));
        }
        return script.result(ending.text(), exchange, remarks);
    }

    ReplayedConnection ended(Connection connection, Ending ending) {
        List<Remark> remarks = new ArrayList<>();
        capturedFailure()
                .ifPresent(how -> remarks.add(remark(
                        Remark.Kind.NOTE, "The live connection was made where the captured one failed: " + how + ".")));
        boolean orderly = EnumSet.of(EndReason.DISCONNECTED, EndReason.PEER_DISCONNECTED, EndReason.ENDPOINT_CLOSED)
                .contains(ending.reason());
        if (!orderly && remarks.isEmpty()) {
            remarks.add(remark(
                    Remark.Kind.DIFFERENCE,
                    "The live connection broke where the captured one did not: " + ending + "."));
        }
        return script.result("established with " + connection.peer() + ", then " + ending, exchange, remarks);
    }

    private Optional<String> capturedFailure() {
        if (script.has(MessageType.RTU, MessageType.DREQ, MessageType.DREP)) {
            return Optional.empty();
        }
        Optional<String> rejected = script.messages.stream()
                .filter(message -> message.is(MessageType.REJ))
                .findFirst()
                .map(rej -> "the " + rej.sender().word() + " sent reject " + ((Rej) rej.body()).reason() + " in frame "
                        + rej.frame());
        boolean unanswered = !script.has(Role.SERVER) && script.messages.size() > 1;
        return rejected.or(() -> unanswered ? Optional.of("its REQ was never answered") : Optional.empty());
    }

    private Remark remark(Remark.Kind kind, String text) {
        return Remark.of(kind, script.opening(), text);
    }
}
