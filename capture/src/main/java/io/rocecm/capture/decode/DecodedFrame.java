package io.rocecm.capture.decode;

import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.MessageType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A RoCE, InfiniBand or iWARP packet in words, with its place in the capture. Immutable. All its text is plain ASCII. */
public final class DecodedFrame {
    private final Packet packet;
    private final @Nullable Conversation conversation;
    private final long startNanos;
    /** Set for iWARP. */
    private final @Nullable MpaContent mpa;

    private final OptionalInt flowQpn;

    DecodedFrame(
            Packet packet,
            @Nullable Conversation conversation,
            long startNanos,
            @Nullable MpaContent mpa,
            OptionalInt flowQpn) {
        this.flowQpn = flowQpn;
        this.mpa = mpa;
        this.packet = packet;
        this.conversation = conversation;
        this.startNanos = startNanos;
    }

    /** The dissected packet, which no reader or dissector will change. */
    public Packet packet() {
        return packet;
    }

    /** The frame's number in its capture. */
    public long number() {
        return packet.frame().number();
    }

    /** The connection or SIDR exchange, numbered as the analysis numbers it. Data has one only if its REQ or REP was seen. */
    public OptionalLong connection() {
        return conversation == null ? OptionalLong.empty() : OptionalLong.of(conversation.number());
    }

    /** The queue pair of its flow: the one that a request goes to or, for an answer, that the request went to. */
    public OptionalInt flowQpn() {
        return flowQpn;
    }

    /** The port that the connection's request asked for, if that request was seen. */
    public OptionalInt port() {
        return conversation == null ? OptionalInt.empty() : conversation.port();
    }

    /**
     * The message or opcode: {@code REQ}, {@code RC_SEND_ONLY}; {@code MAD} or {@code PACKET} if neither is known. For
     * iWARP it is the first message that the segment completes, such as {@code MPA_REQUEST}, or else {@code TCP}.
     */
    public String name() {
        if (mpa != null) {
            return mpa.name();
        }
        return switch (packet.kind()) {
            case CM ->
                packet.messageType() == MessageType.UNKNOWN
                        ? "MAD"
                        : packet.messageType().name();
            case TRANSPORT -> packet.opcode().toString();
            default -> "PACKET";
        };
    }

    /** The fields that matter most. */
    public String summary() {
        return mpa != null ? mpa.summary() : Summary.of(packet, isNvme());
    }

    /** Every captured field, outermost layer first, with IP CM and NVMe over Fabrics data unpacked. */
    public List<DecodedLayer> layers() {
        return mpa != null ? Layers.of(packet, mpa) : Layers.of(packet, isNvme());
    }

    /** The names of the rules that it breaks, such as {@code queue-key}, or {@code bad-crc} for iWARP. */
    public List<String> defects() {
        return mpa != null
                ? List.copyOf(mpa.defects())
                : packet.defects().stream().map(MpaContent::word).toList();
    }

    /** Whether it is a CM message or, of iWARP, holds the request, the reply, Terminate, FIN or RST. */
    public boolean isControl() {
        return mpa != null ? mpa.isControl() : packet.kind() == Packet.Kind.CM;
    }

    private boolean isNvme() {
        return conversation != null && conversation.nvme();
    }

    /** What is wrong with the packet, and what the capture lacks or repeats. Empty for a whole, sound packet. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>(mpa != null ? mpa.notes() : List.of());
        packet.defects().forEach(defect -> notes.add(defect.text()));
        switch (packet.icrcState()) {
            case BAD -> notes.add("bad ICRC 0x%08x, expected 0x%08x".formatted(packet.icrc(), packet.expectedIcrc()));
            case ABSENT -> {
                if (mpa == null) {
                    notes.add("ICRC absent");
                }
            }
            case UNCHECKED -> notes.add("ICRC not checked: it covers headers that are not here");
            case VALID, NOT_CAPTURED -> {}
        }
        if (packet.isCut()) {
            notes.add("cut: " + packet.missingBytes() + " bytes not captured");
        }
        if (packet.isCopy()) {
            notes.add("copy of frame " + packet.copyOf());
        }
        return List.copyOf(notes);
    }

    /** The frame's number, the seconds since the capture began, both ends, the connection, the summary and the notes. */
    public String line() {
        return heading(summary());
    }

    /** A heading like {@link #line()}, then a line for each layer and each field. */
    public List<String> fieldLines() {
        List<String> lines = new ArrayList<>(List.of(heading("")));
        for (DecodedLayer layer : layers()) {
            lines.add("  " + layer.name());
            layer.fields().forEach(field -> lines.add("    %-28s %s".formatted(field.name(), field.text())));
        }
        return List.copyOf(lines);
    }

    private String heading(String summary) {
        StringJoiner line = new StringJoiner("  ");
        line.add(padded(Long.toString(number()), 5));
        if (packet.frame().hasTime()) {
            line.add(padded(
                    BigDecimal.valueOf(packet.frame().timeNanos() - startNanos, 9)
                            .toPlainString(),
                    12));
        }
        if (mpa != null || packet.encapsulation() != Encapsulation.UNKNOWN) {
            line.add(packet.source() + " > " + packet.destination());
        }
        line.add(conversation == null ? "- " : "#" + conversation.number());
        line.add(summary.isEmpty() ? name() : name() + " " + summary);
        notes().forEach(note -> line.add("[" + note + "]"));
        return line.toString();
    }

    private static String padded(String text, int width) {
        return " ".repeat(Math.max(width - text.length(), 0)) + text;
    }

    /** The packet as one line that the capture reader takes back, without cooked header, tunnel, padding or FCS. */
    public String hex() {
        int start = Stream.of(Layer.ETHERNET, Layer.LRH, Layer.GRH, Layer.IPV4, Layer.IPV6, Layer.BTH, Layer.MAD)
                .filter(packet::has)
                .findFirst()
                .map(packet::offset)
                .orElse(packet.frame().offset());
        return HexFormat.of().formatHex(packet.bytes(), start, packet.endOffset());
    }

    @Override
    public String toString() {
        return line();
    }
}
