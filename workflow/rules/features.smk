from moodline.features.catalog import AWAITED, EXTRACTORS

include: "participant.smk"


rule features:
    """Extract every feature set, and train nothing."""
    input: "results/tables/coverage.csv"


checkpoint shards:
    """Name each extractor's shards, and delete the features that no longer belong."""
    input:
        manifest=rules.manifest.output.manifest,
        grouping=rules.groups.output.plan,
    output:
        plan="results/shards/{corpus}.json",
    params:
        call=lambda wildcards: call(
            "moodline.features.shards:plan_shards",
            features=f"results/features/{wildcards.corpus}",
        ),
    log: "results/logs/shards/{corpus}.log"
    threads: 1
    resources: **needs(mem_mb=1000, runtime=10)
    conda: "../../envs/tables.yaml"
    script: "../scripts/call.py"


def shard_files(*sets):
    return [f"results/features/{{corpus}}/{name}/{{shard}}.parquet" for name in sets if name]


def models_for(name, wildcards):
    return layout.shard_models(name, wildcards.corpus, wildcards.shard)


def extraction_call(name, wildcards):
    engine = layout.engines[name]
    # The manifest and the plan are no inputs: a shard's name stands for all that it reads of them.
    # ancient() would not do. Behind an ancient file that is remade, Snakemake checks no job at all.
    return call(
        "moodline.features.extraction:extract_shard",
        also_loads=[engine.module],
        watching={role: model.key for role, model in models_for(name, wildcards).items()},
        manifest=rules.manifest.output.manifest.format(corpus=wildcards.corpus),
        plan=rules.shards.output.plan.format(corpus=wildcards.corpus),
        name=name,
        engine=engine.module,
        reads=EXTRACTORS[name].reads,
        settings=dict(engine.settings),
    )


for extractor, entry in EXTRACTORS.items():

    rule:
        name: extractor
        input:
            lambda wildcards, name=extractor: receipts(models_for(name, wildcards).values()),
            upstream=shard_files(entry.after),
        output:
            outputs=shard_files(*entry.sets),
        params:
            call=lambda wildcards, name=extractor: extraction_call(name, wildcards),
            unwatched=lambda wildcards, name=extractor: unwatched(models=models_for(name, wildcards)),
        log: f"results/logs/{extractor}/{{corpus}}-{{shard}}.log"
        priority: int(extractor in AWAITED)
        threads: 1
        resources: **needs(mem_mb=entry.mem_mb, runtime=240)
        conda: f"../../envs/{layout.engines[extractor].env}.yaml"
        script: "../scripts/call.py"
