package io.rocecm.capture.decode;

import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.frame.Deth;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Follows conversations by their communication ids and, for data, by their queue pair numbers. */
final class Conversations {
    /** A connection has four names. Past this many, those that have been quiet longest are forgotten. */
    private static final int MAX_NAMES = 400_000;

    private enum Space {
        COMM_ID,
        SIDR_REQUEST_ID,
        QPN
    }

    private record Name(Space space, Host owner, int value) {}

    /** The {@code request} tells a repeated request from a new one that reuses the id. */
    private record Entry(Conversation conversation, long request) {}

    private final Map<Name, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long count;

    @Nullable
    Conversation follow(Packet packet) {
        Entry entry = packet.kind() == Packet.Kind.CM ? followMessage(packet) : followData(packet);
        return entry == null ? null : entry.conversation();
    }

    private @Nullable Entry followData(Packet packet) {
        Entry entry = entries.get(new Name(Space.QPN, packet.destination(), packet.destinationQp()));
        return entry != null || !packet.has(Layer.DETH)
                ? entry
                : entries.get(new Name(Space.QPN, packet.source(), packet.getInt(Layer.DETH, Deth.SOURCE_QP)));
    }

    private @Nullable Entry followMessage(Packet packet) {
        if (!packet.has(Layer.MESSAGE, Req.LOCAL_COMM_ID)) {
            return null;
        }
        CmMessage message = packet.message();
        Host sender = packet.source();
        if (message instanceof Req req) {
            long request = (long) req.localQpn() << 24 | req.startingPsn();
            Entry entry = request(new Name(Space.COMM_ID, sender, req.localCommId()), request, req.serviceId(), packet);
            return remember(new Name(Space.QPN, sender, req.localQpn()), entry);
        }
        if (message instanceof SidrReq req) {
            Name name = new Name(Space.SIDR_REQUEST_ID, sender, req.requestId());
            return request(name, req.serviceId(), req.serviceId(), packet);
        }
        if (message instanceof SidrRep rep) {
            Entry entry = entries.get(new Name(Space.SIDR_REQUEST_ID, packet.destination(), rep.requestId()));
            return remember(
                    new Name(Space.QPN, sender, rep.qpn()), entry != null ? entry : start(rep.serviceId(), false, 0));
        }
        return message instanceof ConnectionMessage reply ? followReply(reply, sender, packet.destination()) : null;
    }

    private Entry request(Name name, long request, long serviceId, Packet packet) {
        Entry known = entries.get(name);
        return known != null && known.request() == request
                ? known
                : remember(name, start(serviceId, PrivateData.isNvmeRequest(packet, serviceId), request));
    }

    private Entry followReply(ConnectionMessage message, Host sender, Host receiver) {
        Name sendersId = new Name(Space.COMM_ID, sender, message.localCommId());
        Name receiversId = new Name(Space.COMM_ID, receiver, message.remoteCommId());
        Entry entry = entries.get(receiversId);
        if (entry == null) {
            entry = entries.get(sendersId);
        }
        entry = remember(receiversId, entry != null ? entry : start(0, false, 0));
        // In refusing a REQ, Linux may put other bytes where its own id would be.
        if (!(message instanceof Rej)) {
            remember(sendersId, entry);
        }
        if (message instanceof Rep rep) {
            remember(new Name(Space.QPN, sender, rep.localQpn()), entry);
        }
        return entry;
    }

    Conversation startOnPort(int port) {
        return new Conversation(++count, OptionalInt.of(port), false);
    }

    private Entry start(long serviceId, boolean nvme, long request) {
        OptionalInt port =
                ServiceId.isIpCm(serviceId) ? OptionalInt.of(ServiceId.port(serviceId)) : OptionalInt.empty();
        return new Entry(new Conversation(++count, port, nvme), request);
    }

    /** Zero names nothing: it stands for "none yet", or for a field that was not captured. */
    private Entry remember(Name name, Entry entry) {
        if (name.value() != 0 && entries.put(name, entry) == null && entries.size() > MAX_NAMES) {
            entries.remove(entries.keySet().iterator().next());
        }
        return entry;
    }
}
