package io.rocecm.host.daemon;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Throttle;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.host.json.JsonEvent;
import io.rocecm.transport.FrameTap;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reports the requests that the endpoint refuses by itself, at most 20 a second. It watches the wire, since the endpoint
 * tells of a refusal only to a listener, and without the QPN. Confined to the loop.
 */
final class OwnRefusals implements FrameTap {
    private static final int REQUESTS_KEPT = 256;
    private static final Map<RejectReason, String> WITHOUT_A_LISTENER = Map.of(
            RejectReason.INVALID_SERVICE_ID, "nothing listens there",
            RejectReason.STALE_CONNECTION, "its QPN belongs to an older connection",
            RejectReason.UNSUPPORTED_CLASS_VERSION, "it uses another version of the CM");

    private final Deque<Heard> requests = new ArrayDeque<>();
    private final Throttle throttle = new Throttle();
    private volatile @Nullable ClientHub hub;

    private record Heard(Frame frame, Req req) {
        ServiceAddress peer() {
            int port = ServiceId.isIpCm(req.serviceId())
                            && IpCmHeader.decode(req.privateData()) instanceof Decoded.Ok<IpCmHeader> header
                    ? header.value().sourcePort()
                    : 0;
            return ServiceAddress.of(frame.source(), port);
        }
    }

    void reportTo(ClientHub opened) {
        hub = opened;
    }

    @Override
    public void onFrame(Direction direction, Frame frame) {
        if (frame.bth().destinationQp() != Bth.CM_QP || !(frame.mad() instanceof Decoded.Ok<Mad> mad)) {
            return;
        }
        if (direction == Direction.RECEIVED && mad.value().message() instanceof Req req) {
            if (requests.size() == REQUESTS_KEPT) {
                requests.removeLast();
            }
            requests.addFirst(new Heard(frame, req));
        } else if (direction == Direction.SENT && mad.value().message() instanceof Rej rej) {
            onRejSent(frame.destination(), rej);
        }
    }

    private void onRejSent(InetAddress to, Rej rej) {
        String why = WITHOUT_A_LISTENER.get(rej.reason());
        ClientHub open = hub;
        if (why == null || open == null || !throttle.allows(open.loop.nanoTime())) {
            return;
        }
        latest(heard -> heard.req.localCommId() == rej.remoteCommId()
                        && heard.frame.source().equals(to))
                .ifPresent(heard -> {
                    int code = rej.reason().code();
                    String text = "refused its request for "
                            + new ServiceAddress(heard.frame.destination(), heard.req.serviceId()) + " (" + code + "): "
                            + why;
                    report(
                            null,
                            heard.peer(),
                            new Ending(EndReason.REFUSED, text, OptionalInt.of(code), PrivateData.EMPTY));
                });
    }

    /** The client is the one whose listener was asked for, if there is one. */
    void report(@Nullable Client client, ServiceAddress peer, Ending why) {
        ClientHub open = hub;
        if (open == null) {
            return;
        }
        OptionalInt qpn = latest(heard -> heard.peer().equals(peer))
                .map(heard -> OptionalInt.of(heard.req.localQpn()))
                .orElse(OptionalInt.empty());
        LogSubject subject = new LogSubject(
                OptionalLong.empty(), client == null ? "" : client.label(), peer, OptionalInt.empty(), qpn);
        open.tell(observer -> observer.ended(() -> subject, JsonEvent.refused(peer, why), why, false));
        open.failures.add(new Failures.Failure(
                open.clock.instant(), client == null ? 0 : client.number, subject, why, List.of()));
    }

    private Optional<Heard> latest(Predicate<Heard> wanted) {
        return requests.stream().filter(wanted).findFirst();
    }
}
