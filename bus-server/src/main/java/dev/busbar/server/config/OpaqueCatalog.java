package dev.busbar.server.config;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Selection;
import dev.busbar.server.settings.ConditionalOnSnapshots;
import java.util.Collections;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.stereotype.Component;

/** The catalog when a stock back end serves the config. */
@Component
@ConditionalOnBooleanProperty(name = ConditionalOnSnapshots.SETTING, havingValue = false)
class OpaqueCatalog implements ConfigCatalog {

    @Override
    public void prepare(ConfigSet set) {}

    @Override
    public List<Stable> stable(List<ConfigSet> sets) {
        return Collections.nCopies(sets.size(), new Opaque(List.of()));
    }

    @Override
    public List<Mirror> repositoriesOf(ConfigSet set) {
        return List.of();
    }

    @Override
    public List<Problem> inspect(Selection branch, List<String> changedFiles) {
        return List.of();
    }
}
