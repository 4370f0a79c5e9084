package io.rocecm.capture.replay;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Vlan;
import java.net.InetAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The captured messages of one connection or SIDR exchange, in order. */
final class Script {
    /** Several times what the retry budgets of both ends allow. */
    static final int MAX_MESSAGES = 256;

    final long number;
    final Host client;
    final Host server;
    final Encapsulation encapsulation;
    final List<Message> messages = new ArrayList<>(5);

    /** When data first reached the server, if that was before any RTU. */
    OptionalLong earlyDataNanos = OptionalLong.empty();

    /** Whether messages were left out to keep memory bounded. */
    boolean cutShort;

    /** The first keep-alive probe. Probes and their answers are not among the messages. */
    @Nullable
    Message firstProbe;

    private final MacAddress clientMac;
    private final MacAddress serverMac;
    private final OptionalInt vlan;

    Script(long number, Packet first, Role sender) {
        boolean fromClient = sender == Role.CLIENT;
        this.number = number;
        client = fromClient ? first.source() : first.destination();
        server = fromClient ? first.destination() : first.source();
        clientMac = new MacAddress(first.get(Layer.ETHERNET, fromClient ? Ethernet.SOURCE : Ethernet.DESTINATION));
        serverMac = new MacAddress(first.get(Layer.ETHERNET, fromClient ? Ethernet.DESTINATION : Ethernet.SOURCE));
        vlan = first.has(Layer.VLAN) ? OptionalInt.of(first.getInt(Layer.VLAN, Vlan.ID)) : OptionalInt.empty();
        encapsulation = first.encapsulation();
    }

    Message opening() {
        return messages.get(0);
    }

    Message last() {
        return messages.get(messages.size() - 1);
    }

    Stream<Message> from(Role sender, MessageType... types) {
        return messages.stream()
                .filter(message -> message.sender() == sender && (types.length == 0 || message.is(types)));
    }

    boolean has(Role sender, MessageType... types) {
        return from(sender, types).findAny().isPresent();
    }

    boolean has(MessageType... types) {
        return messages.stream().anyMatch(message -> message.is(types));
    }

    /** The first such message after the given one. */
    Optional<Message> next(Message after, Role sender, MessageType... types) {
        return from(sender, types)
                .filter(message -> message.frame() > after.frame())
                .findFirst();
    }

    Optional<Message> repeatOf(Message message) {
        return next(message, message.sender(), message.type());
    }

    /** The other end's first such message after this one, unless this one had to be repeated first. */
    Optional<Message> answerTo(Message question, MessageType... types) {
        long repeated = repeatOf(question).map(Message::frame).orElse(Long.MAX_VALUE);
        return next(question, peerOf(question.sender()), types).filter(answer -> answer.frame() < repeated);
    }

    /** The comm id that an end goes by, from its own messages or else from its peer's; 0 if none shows it. */
    int commId(Role end) {
        int named = 0;
        for (Message message : messages) {
            if (message.sender() == end && message.body() instanceof Req req) {
                return req.localCommId();
            }
            if (message.body() instanceof ConnectionMessage ids && !message.is(MessageType.REJ)) {
                if (message.sender() == end) {
                    return ids.localCommId();
                }
                named = named == 0 ? ids.remoteCommId() : named;
            }
        }
        return named;
    }

    /** Why this cannot be replayed at all. */
    Optional<Remark> obstacle() {
        if (!opening().is(MessageType.REQ, MessageType.SIDR_REQ)) {
            return Optional.of(Remark.of(
                    Remark.Kind.NOTE, opening(), "The capture lacks the request: it starts at " + opening() + "."));
        }
        return messages.stream()
                .filter(message -> !message.isUsable())
                .findFirst()
                .map(cut -> Remark.of(
                        Remark.Kind.NOTE,
                        cut,
                        "The capture holds only " + cut.length() + " bytes of " + cut
                                + "; capture whole frames (tcpdump -s 0)."));
    }

    Route route(Role own, InetAddress local, InetAddress peer) {
        boolean asClient = own == Role.CLIENT;
        return new Route(local, peer, asClient ? clientMac : serverMac, asClient ? serverMac : clientMac, vlan, 64);
    }

    ReplayedConnection result(String outcome, List<ReplayedConnection.Step> exchange, List<Remark> remarks) {
        return new ReplayedConnection(
                number,
                Instant.EPOCH.plusNanos(opening().nanos()),
                client.toString(),
                serverName(),
                outcome,
                exchange,
                Stream.concat(remarks.stream(), Stream.ofNullable(firstProbe).map(Script::noteProbes))
                        .toList());
    }

    private static Remark noteProbes(Message first) {
        return Remark.of(
                Remark.Kind.NOTE,
                first,
                "From " + first
                        + " on, REPs and RTUs are taken for keep-alive and left out: it follows the RTU, and not by the"
                        + " response timeout.");
    }

    ReplayedConnection skipped(Remark why) {
        return result("not replayed", List.of(), List.of(why));
    }

    private String serverName() {
        CmMessage request = opening().body();
        long serviceId =
                request instanceof Req req ? req.serviceId() : request instanceof SidrReq sidr ? sidr.serviceId() : 0;
        String host = server.toString();
        if (serviceId == 0) {
            return host;
        }
        String service = ServiceId.isIpCm(serviceId)
                ? Integer.toString(ServiceId.port(serviceId))
                : String.format("0x%016x", serviceId);
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + service;
    }

    static Role peerOf(Role end) {
        return end == Role.CLIENT ? Role.SERVER : Role.CLIENT;
    }
}
