package io.rocecm.capture.replay;

import io.rocecm.codec.Difference;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.Subject;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The fields in which a captured message and ours really differ. */
final class FieldComparison {
    /** What each implementation or device chooses for itself. Reserved bits are ignored as well, as on receipt. */
    private static final Set<String> OWN_CHOICES = Set.of(
            "localCaGuid",
            "startingPsn",
            "targetAckDelay",
            "flowControl",
            "srq",
            "failover",
            "sapSupported",
            "localQueueKey",
            "localEecn",
            "remoteEecn",
            "localResponseTimeout",
            "serviceTimeout",
            "vendorId",
            "sourcePort",
            "primaryPath.localLid",
            "primaryPath.remoteLid",
            "primaryPath.flowLabel",
            "primaryPath.packetRate",
            "primaryPath.hopLimit",
            "primaryPath.serviceLevel",
            "primaryPath.subnetLocal");

    private static final int FIRST_DATA_QPN = 2;

    private FieldComparison() {}

    /** The captured value is on the left. Our comm id is shown as the captured end's. */
    static List<Difference> of(Script script, Message own, CmMessage ours) {
        CmMessage theirs = Ends.of(script).restore(own, script.encapsulation);
        List<Difference> differences = new ArrayList<>();
        for (Difference difference : theirs.diff(withCapturedId(script, own, ours))) {
            Field field = difference.field();
            if (field.equals(Req.PRIVATE_DATA) && ServiceId.isIpCm(((Req) theirs).serviceId())) {
                differences.addAll(ofIpCmHeaders((Req) theirs, (Req) ours));
            } else if (field.offset() < own.length()
                    && theirs.fields().contains(field)
                    && matters(script, theirs, field)) {
                differences.add(difference);
            }
        }
        return differences;
    }

    private static CmMessage withCapturedId(Script script, Message own, CmMessage ours) {
        int id = script.commId(own.sender());
        return ours.layout()
                .field(Req.LOCAL_COMM_ID.name())
                .filter(field -> id != 0)
                .<CmMessage>map(field -> ours.toBuilder().set(field, id).build())
                .orElse(ours);
    }

    /** The rest of the private data is the captured application's, and so the same. */
    private static List<Difference> ofIpCmHeaders(Req theirs, Req ours) {
        IpCmHeader mine = Ends.ipCmHeader(ours).orElseThrow();
        byte[] captured = theirs.privateData();
        return mine.fields().stream()
                .filter(field -> !OWN_CHOICES.contains(field.name()))
                .filter(field -> field.isNumber()
                        ? field.read(captured, 0) != mine.get(field)
                        : !Arrays.equals(field.readBytes(captured, 0), mine.getBytes(field)))
                .map(field -> new Difference(
                        field,
                        Ends.ipCmHeader(theirs)
                                .map(header -> header.show(field))
                                .orElseGet(() -> field.show(captured, 0)),
                        mine.show(field)))
                .toList();
    }

    private static boolean matters(Script script, CmMessage theirs, Field field) {
        return switch (field.name()) {
            // A server that refuses a REQ need not have an id yet.
            case "localCommId" ->
                !(theirs instanceof Rej rej
                        && (rej.subject() == Subject.REQ || script.commId(Role.SERVER) == 0)
                        && rej.remoteCommId() != 0);
            case "localQpn" -> theirs.get(field) < FIRST_DATA_QPN;
            // A client fails on any vendor's options but its own.
            case "vendorIdHigh", "vendorIdMiddle", "vendorIdLow" ->
                theirs instanceof Rep rep
                        && script.opening().body() instanceof Req req
                        && rep.vendorId() != req.vendorId();
            // A server finds a withdrawn REQ by the GUID here. Other reasons only make suggestions.
            case "additionalInfo", "additionalInfoLength" -> theirs instanceof Rej rej && lacksGuid(script, rej);
            // Where our applications have any say in it, it is copied.
            case "privateData" -> theirs instanceof Req || theirs instanceof Rep;
            case "serviceId" -> !(theirs instanceof SidrRep);
            default -> !OWN_CHOICES.contains(field.name());
        };
    }

    private static boolean lacksGuid(Script script, Rej rej) {
        byte[] info = rej.additionalInfo();
        return rej.reason().equals(RejectReason.TIMEOUT)
                && script.opening().body() instanceof Req req
                && rej.localCommId() == req.localCommId()
                && (info.length < Long.BYTES || ByteBuffer.wrap(info).getLong() != req.localCaGuid());
    }
}
