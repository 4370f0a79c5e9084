package io.rocecm.codec.cm;

import io.rocecm.codec.Format;
import io.rocecm.codec.Mtu;

/** The words for codes that have no type of their own. */
final class Formats {
    static final Format MTU = Format.DECIMAL.explained(
            code -> Mtu.ofCode(code).map(mtu -> mtu.bytes() + " bytes").orElse("reserved"));

    static final Format RNR_RETRY = (field, bytes, offset) ->
            field.read(bytes, offset) == 7 ? "7 (unlimited)" : Format.DECIMAL.show(field, bytes, offset);

    static final Format PACKET_RATE = Format.names(
            "the port's own",
            "reserved",
            "2.5 Gb/s",
            "10 Gb/s",
            "30 Gb/s",
            "5 Gb/s",
            "20 Gb/s",
            "40 Gb/s",
            "60 Gb/s",
            "80 Gb/s",
            "120 Gb/s",
            "14 Gb/s",
            "56 Gb/s",
            "112 Gb/s",
            "168 Gb/s",
            "25 Gb/s",
            "100 Gb/s",
            "200 Gb/s",
            "300 Gb/s",
            "28 Gb/s",
            "50 Gb/s",
            "400 Gb/s",
            "600 Gb/s",
            "800 Gb/s");

    static final Format MANAGEMENT_CLASS = Format.HEX.explained(code -> code == MadHeader.CM_CLASS ? "CM" : "not CM");

    static final Format METHOD = Format.HEX.explained(code -> switch (code) {
        case MadHeader.METHOD_GET -> "Get";
        case MadHeader.METHOD_SET -> "Set";
        case MadHeader.METHOD_SEND -> "Send";
        case MadHeader.METHOD_GET_RESPONSE -> "GetResp";
        default -> "other";
    });

    /** An attribute id has its CM meaning only in the CM's class. */
    static final Format ATTRIBUTE = (field, bytes, offset) -> Format.HEX.show(field, bytes, offset) + " ("
            + MessageType.of(MadHeader.MANAGEMENT_CLASS.readInt(bytes, offset), field.readInt(bytes, offset)) + ")";

    private Formats() {}
}
