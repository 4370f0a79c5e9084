package io.rocecm.capture.decode;

import io.rocecm.capture.mpa.Event;
import io.rocecm.capture.mpa.Summaries;
import io.rocecm.iwarp.codec.FieldValue;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.RdmapOpcode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * What became readable with one TCP segment of an MPA connection.
 *
 * @param remarks on the segment's place in its stream
 * @param length of the segment's payload
 */
record MpaContent(List<Event> events, List<String> remarks, int length) {
    private static final int MOST_MESSAGES = 4;

    private List<Event> messages() {
        return events.stream()
                .filter(event -> !(event instanceof Event.Gap || event instanceof Event.Repeat))
                .toList();
    }

    String name() {
        return messages().stream().findFirst().map(MpaContent::name).orElse("TCP");
    }

    private static String name(Event event) {
        if (event instanceof Event.Handshake handshake) {
            return handshake.name();
        }
        if (event instanceof Event.Fpdu fpdu) {
            return fpdu.name();
        }
        if (event instanceof Event.End end) {
            return end.name();
        }
        return event instanceof Event.Malformed bad && bad.inHandshake() ? "MPA" : "FPDU";
    }

    /** The first message's fields, and then the names and fields of the next few. */
    String summary() {
        List<Event> messages = messages();
        if (messages.isEmpty()) {
            return length + " bytes";
        }
        return summary(messages.get(0))
                + messages.stream()
                        .limit(MOST_MESSAGES)
                        .skip(1)
                        .map(event -> ("; " + name(event) + " " + summary(event)).stripTrailing())
                        .collect(Collectors.joining())
                + (messages.size() > MOST_MESSAGES ? "; and " + (messages.size() - MOST_MESSAGES) + " more" : "");
    }

    private static String summary(Event event) {
        if (event instanceof Event.Handshake handshake) {
            byte[] data = handshake.frame().privateData().toBytes();
            return Summaries.of(handshake.frame())
                    + (data.length == 0 || handshake.cut() ? "" : ", " + Summary.data(data, data.length));
        }
        return event instanceof Event.Fpdu fpdu ? Summaries.of(fpdu.segment()) : "";
    }

    /** Whether it sets up or ends the connection. */
    boolean isControl() {
        return events.stream()
                .anyMatch(event -> event instanceof Event.Handshake
                        || event instanceof Event.End
                        || (event instanceof Event.Malformed bad && bad.inHandshake())
                        || (event instanceof Event.Fpdu fpdu && fpdu.segment().is(RdmapOpcode.TERMINATE)));
    }

    List<DecodedLayer> layers() {
        List<DecodedLayer> layers = new ArrayList<>();
        int fpdus = 0;
        for (Event event : events) {
            if (event instanceof Event.Handshake handshake) {
                MpaFrame frame = handshake.frame();
                List<DecodedField> fields =
                        new ArrayList<>(List.of(words("key", frame.kind().key())));
                fields.addAll(convert(frame.fields()));
                fields.removeIf(field -> field.name().equals(PrivateData.FIELD));
                if (!handshake.cut()) {
                    fields.add(
                            Layers.bytes(PrivateData.FIELD, frame.privateData().toBytes()));
                }
                layers.add(new DecodedLayer("MPA", fields));
            } else if (event instanceof Event.Fpdu fpdu) {
                List<DecodedField> fields = new ArrayList<>(List.of(words("message", fpdu.name())));
                fields.addAll(convert(fpdu.segment().fields()));
                fields.add(Layers.bytes("data", fpdu.segment().payload()));
                fields.add(words("crc", fpdu.crcChecked() ? "valid" : "unchecked"));
                layers.add(new DecodedLayer(++fpdus == 1 ? "FPDU" : "FPDU " + fpdus, fields));
            }
        }
        return layers;
    }

    private static List<DecodedField> convert(List<FieldValue> fields) {
        return fields.stream()
                .map(field -> new DecodedField(field.name(), field.value(), field.text()))
                .toList();
    }

    private static DecodedField words(String name, String text) {
        return new DecodedField(name, text, text);
    }

    List<String> defects() {
        List<String> defects = new ArrayList<>();
        for (Event event : events) {
            if (event instanceof Event.Malformed bad) {
                defects.add(word(bad.fault()));
            } else if (event instanceof Event.Fpdu fpdu) {
                fpdu.disorder().ifPresent(cause -> defects.add(word(cause)));
            }
        }
        return defects;
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>(remarks);
        for (Event event : events) {
            if (event instanceof Event.Malformed bad) {
                notes.add(bad.text());
            } else if (event instanceof Event.Fpdu fpdu) {
                fpdu.disorder().ifPresent(cause -> notes.add(cause.text()));
            } else if (event instanceof Event.Gap gap && gap.cause() != Event.Gap.Cause.CUT) {
                notes.add("after a gap of " + gap.bytes() + " bytes");
            } else if (event instanceof Event.Repeat) {
                notes.add("retransmission");
            }
        }
        return notes;
    }
}
