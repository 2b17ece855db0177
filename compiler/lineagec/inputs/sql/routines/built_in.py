"""The procedures that come with a database and move no data, so that no input need define them."""

import re

from lineagec.inputs.sql.routines import model
from lineagec.inputs.sql.tokens import Kind

_PACKAGED = re.compile(
    r"(?:SYS\.)?(?:DBMS_\w+|UTL_\w+|HTP|OWA_\w+|APEX_\w+|SYSPROC|SYSIBMADM|BQ)\..*|SYSTEM\$.*|SYS\.\w+"
)
_ADDED_AND_DROPPED = """
    alias approle article distpublisher distributiondb distributor extendedproc extendedproperty group
    linkedsrvlogin login mergearticle mergefilter mergepartition mergepublication mergepullsubscription
    mergesubscription message publication pullsubscription remotelogin role rolemember server srvrolemember
    subscriber subscription type user
"""
_OTHERS = """
    addlinkedserver addlogreader_agent addpublication_snapshot addpullsubscription_agent
    addpushsubscription_agent addumpdevice altermessage approlepassword articlecolumn audit_write autostats
    bindefault bindrule bindsession change_users_login changedbowner column_privileges columns configure
    control_plan_guide create_plan_guide createstats cycle_errorlog databases datatype_info
    db_increased_partitions db_vardecimal_storage_format dbcmptlevel dbfixedrolepermission dboption dbremove
    defaultdb defaultlanguage delete_backuphistory denylogin depends describe_first_result_set dropdevice
    estimate_data_compression_savings fkeys fulltext_catalog fulltext_column fulltext_database
    fulltext_service fulltext_table getapplock getbindtoken grant_publication_access grantdbaccess grantlogin
    indexoption lock migrate_user_to_contained monitor oacreate oadestroy oageterrorinfo oagetproperty
    oamethod oasetproperty oastop password pkeys procoption recompile refresh_parameter_encryption
    refreshsqlmodule refreshsubscriptions refreshview releaseapplock remoteoption replicationdboption
    revokedbaccess revokelogin sequence_get_range server_info serveroption set_session_context setapprole
    setnetname settriggerorder spaceused special_columns sproc_columns statistics stored_procedures
    table_privileges tableoption tables testlinkedserver unbindefault unbindrule unsetapprole
    updateextendedproperty updatestats validatelogins who who2 xml_preparedocument xml_removedocument
"""
_OF_SQL_SERVER = {
    *(f"sp_{verb}{what}" for verb in ("add", "drop") for what in _ADDED_AND_DROPPED.split()),
    *(f"sp_{name}" for name in _OTHERS.split()),
}
"""They are spelled out, since users too give their procedures names such as `sp_UpdateSales`."""
_FAMILIES = re.compile(r"xp_\w+|sp_help(?!er|desk)[a-z]*|sp_help_fulltext_\w+")
_FOR_EACH = ("sp_msforeachtable", "sp_msforeachdb")
_JOB_STEPS = ("sp_add_jobstep", "sp_update_jobstep")
_POSITION_OF_COMMAND = 6
_MAY_WRITE = re.compile(
    r"\b(?:INSERT|INTO|MERGE|UPDATE(?!\s+STATISTICS)|EXEC|EXECUTE|CREATE|SWITCH)\b", re.IGNORECASE
)


def is_packaged(written: str) -> bool:
    return bool(_PACKAGED.fullmatch(written.upper()))


def is_of_sql_server(written: str, *, in_msdb: bool) -> bool:
    """Those of the system answer in every database, under `dbo` too. The Agent's are in `msdb`."""
    *_, database, schema, name = ["", "", *written.lower().split(".")]
    if schema == "sys" or database in ("master", "msdb"):
        return True
    if in_msdb and not database and name.startswith("sp_"):
        return True
    return schema in ("", "dbo") and (name in _OF_SQL_SERVER or bool(_FAMILIES.fullmatch(name)))


def runs_for_each(written: str) -> bool:
    """Such a procedure runs its arguments once for each table or database."""
    return written.lower().rpartition(".")[2] in _FOR_EACH


def commands(call: model.Call, written: str) -> list[model.Argument]:
    """Return the arguments that such a procedure runs as code, at once or as a step of the Agent's."""
    if runs_for_each(written):
        return list(call.arguments)
    if written.lower().rpartition(".")[2] not in _JOB_STEPS:
        return []
    return [
        each
        for position, each in enumerate(call.arguments, 1)
        if (each.name.key == "@command" if each.name else position == _POSITION_OF_COMMAND)
    ]


def is_upkeep(command: model.Argument) -> bool:
    """Return True if it is a constant that could write no column."""
    return all(token.kind is Kind.STRING and not _MAY_WRITE.search(token.text) for token in command.value)
