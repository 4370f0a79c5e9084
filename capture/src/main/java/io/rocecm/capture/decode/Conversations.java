package io.rocecm.capture.decode;

import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.CmMessage;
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

/**
 * Tells which conversation each packet belongs to. The analysis decides, so that both give a connection the same number.
 * What it passes over, such as copies, datagrams and congestion notices, goes by its original or its queue pair.
 */
final class Conversations {
    private static final int MAX_CONVERSATIONS = 100_000;
    private static final int MAX_ORIGINALS = 10_000;

    private record QueuePair(Host owner, int qpn) {}

    private final Ledger ledger;
    private final Map<Long, Conversation> byNumber = latest(MAX_CONVERSATIONS);
    private final Map<QueuePair, Long> numberByQueuePair = latest(2 * MAX_CONVERSATIONS);
    private final Map<Long, Long> numberByFrame = latest(MAX_ORIGINALS);

    Conversations(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Takes each RoCE or InfiniBand packet, once the matcher has had it. */
    @Nullable
    Conversation of(Packet packet) {
        long number = packet.isCopy() ? numberByFrame.getOrDefault(packet.copyOf(), 0L) : ledger.connectionOfFrame();
        if (number == 0 && packet.kind() == Packet.Kind.TRANSPORT) {
            number = numberOfQueuePair(packet);
        }
        if (number == 0) {
            return null;
        }
        numberByFrame.put(packet.frame().number(), number);
        if (packet.kind() == Packet.Kind.CM) {
            learn(packet, number);
        }
        return byNumber.getOrDefault(number, new Conversation(number, OptionalInt.empty(), false));
    }

    /** The queue pair of the flow that the latest packet belongs to. */
    OptionalInt flowQpn() {
        return ledger.flowOfFrame() < 0 ? OptionalInt.empty() : OptionalInt.of(ledger.flowOfFrame());
    }

    private long numberOfQueuePair(Packet packet) {
        long number = numberByQueuePair.getOrDefault(new QueuePair(packet.destination(), packet.destinationQp()), 0L);
        return number != 0 || !packet.has(Layer.DETH)
                ? number
                : numberByQueuePair.getOrDefault(
                        new QueuePair(packet.source(), packet.getInt(Layer.DETH, Deth.SOURCE_QP)), 0L);
    }

    private void learn(Packet packet, long number) {
        CmMessage message = packet.message();
        if (message instanceof Req req) {
            learnService(packet, req.serviceId(), number);
            learnQueuePair(packet, req.localQpn(), number);
        } else if (message instanceof Rep rep) {
            learnQueuePair(packet, rep.localQpn(), number);
        } else if (message instanceof SidrReq req) {
            learnService(packet, req.serviceId(), number);
        } else if (message instanceof SidrRep rep) {
            byNumber.putIfAbsent(number, new Conversation(number, port(rep.serviceId()), false));
            learnQueuePair(packet, rep.qpn(), number);
        }
    }

    private void learnService(Packet request, long serviceId, long number) {
        byNumber.put(number, new Conversation(number, port(serviceId), PrivateData.isNvmeRequest(request, serviceId)));
    }

    /** Zero stands for a QPN that was not captured. */
    private void learnQueuePair(Packet offer, int qpn, long number) {
        if (qpn != 0) {
            numberByQueuePair.put(new QueuePair(offer.source(), qpn), number);
        }
    }

    private static OptionalInt port(long serviceId) {
        return ServiceId.isIpCm(serviceId) ? OptionalInt.of(ServiceId.port(serviceId)) : OptionalInt.empty();
    }

    /** A map that forgets what has been quiet longest. */
    private static <K, V> Map<K, V> latest(int limit) {
        return new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
                return size() > limit;
            }
        };
    }
}
