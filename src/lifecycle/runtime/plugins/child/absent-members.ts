// What OpenClaw 2026.9.6 gives a plugin and Turnscope does not. To fail on one of these is not the plugin's fault.

const names = (list: string): string[] => list.split(/\s+/);

const REGISTRARS = `AgentEventSubscription AgentHarness AgentToolResultMiddleware AutoEnableProbe BoardWidgetContentKind
  CliBackend CodexAppServerExtensionFactory CompactionProvider ConfigMigration ControlUiDescriptor DecisionProvider
  DetachedTaskRuntime EmbeddingProvider GatewayAccessPolicy GatewayDiscoveryService HostedMediaResolver
  ImageGenerationProvider InteractiveHandler MediaUnderstandingProvider MemoryCorpusSupplement MemoryPromptPreparation
  MemoryPromptSupplement MigrationProvider ModelCatalogProvider MusicGenerationProvider NodeCliFeature NodeHostCommand
  NodeInvokePolicy RealtimeTranscriptionProvider RealtimeVoiceProvider Reload RuntimeLifecycle SecurityAuditCollector
  SessionAction SessionCatalog SessionExtension SessionSchedulerJob SpeechProvider TextTransforms ToolMetadata
  TranscriptSourceProvider TrustedToolPolicy VideoGenerationProvider WebFetchProvider WebSearchProvider WidgetPresenter
  WorkerProvider`;

export const ABSENT_MEMBERS = {
  api: [
    ...names(REGISTRARS).map((name) => `register${name}`),
    ...names(`agent clearRunContext description emitAgentEvent enqueueNextTurnInjection getRunContext lifecycle
      onConversationBindingResolved runContext runtimeSource scheduleSessionTurn sendSessionAttachment session
      setRunContext unscheduleSessionTurnsByTag version`),
  ],
  runtime: names(`agent channel config decisions events gateway hooks imageGeneration logging media mediaUnderstanding
    modelConfig musicGeneration nodes sandbox state subagent system tasks tts version videoGeneration webSearch worktrees`),
  llm: ["acquireLocalService"],
  modelAuth: names(`ensureAuthProfileStore isProviderApiKeyConfigured listProfilesForProvider resolveAuthProfileOrder
    resolveProviderIdForAuth`),
  service: names("gatewayEvents getCron internalDiagnostics invokeNode openNodeDuplex serviceHealth startupTrace"),
};
