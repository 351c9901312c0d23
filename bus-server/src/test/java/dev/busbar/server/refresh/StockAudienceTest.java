package dev.busbar.server.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.server.git.Selection;
import dev.busbar.server.git.TestMirror;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.StringUtils;

class StockAudienceTest {

    @ParameterizedTest
    @CsvSource({
        "README.md, ''",
        "docs/sample/orders.yml, ''",
        "orders.yml, orders:**",
        "order-api-prod.properties, order:** order-api:** order-api-prod:**",
        "application.yml, **",
        "application-dev.yml, **",
        "apps/billing/application.yml, billing:**",
        "common/application.yml, **",
        "parts/db.yml, **",
        "parts/db-prod.yml, **",
    })
    void aChangedFileReachesEveryStockClientThatMayLoadIt(String changed, String destinations, @TempDir Path scratch)
            throws IOException {
        Selection branch = TestMirror.in(scratch)
                .commit(
                        List.of("/", "apps/{application}", "common"),
                        "importer.yml",
                        "spring.config.import: parts/db.yml",
                        changed,
                        "a: 1");

        assertThat(new StockAudience().destinations(branch, List.of(changed)))
                .containsExactlyInAnyOrder(StringUtils.tokenizeToStringArray(destinations, " "));
    }
}
