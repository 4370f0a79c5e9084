package io.rocecm.host.doctor;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.host.RoceSettings;
import io.rocecm.transport.Transport;
import java.io.IOException;

/** The model, which is plugged into its wire only if a peer is asked through its QP1. */
record ModelBoard(ErnicModel model, RoceSettings settings) implements Board {
    @Override
    public RegisterWindow window() {
        return model.registers();
    }

    @Override
    public DmaMemory memory() {
        return model.dma();
    }

    @Override
    public Transport qp1(Ernic driver) throws IOException {
        Transport wire = settings.wire().open(settings.route());
        return driver.qp1(model.plugInto(wire), wire.loop());
    }

    @Override
    public void close() {
        model.unplug();
    }
}
