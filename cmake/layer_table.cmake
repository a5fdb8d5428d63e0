# Which layer may use which. Linking follows this table, and tests/layers holds every #include to it.
set(LIMN_LAYERS base blueprint compiler vm rhi engine graph scene assets sites render pipelines features
                sketch watch live app web)

set(LIMN_USES_base)
set(LIMN_USES_blueprint base)
set(LIMN_USES_compiler blueprint)
set(LIMN_USES_vm blueprint)
set(LIMN_USES_rhi base)
set(LIMN_USES_engine rhi compiler)
set(LIMN_USES_graph engine)
set(LIMN_USES_scene base)
set(LIMN_USES_assets scene)
set(LIMN_USES_sites vm graph)
set(LIMN_USES_render sites scene)
set(LIMN_USES_pipelines render)  # Through the public headers only.
set(LIMN_USES_features pipelines)
set(LIMN_USES_sketch features assets)
set(LIMN_USES_watch base)
set(LIMN_USES_live features assets watch)
set(LIMN_USES_app sketch watch)
set(LIMN_USES_web sketch)
